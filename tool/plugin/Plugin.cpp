// Takes the place of the compiler's action, and runs that action itself: once if the file has none of our pragmas, and
// a second time, over the rewritten text, if it has.
#include "analysis/pragma/Watch.h"
#include "tool/Parse.h"
#include "tool/Recovery.h"
#include "tool/Scan.h"
#include "tool/Settings.h"
#include "tool/Sources.h"
#include "tool/Unasked.h"
#include "tool/Words.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Regex.h>

namespace loopweave {
namespace {

using Invocation = clang::CompilerInvocation;

void reportError(clang::DiagnosticsEngine &engine, const std::string &text) {
  engine.Report(engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "loopweave: %0")) << text;
}

/// Passes diagnostics to the outer compiler's consumer, which counts them and which outlives each pass.
class Relay : public clang::ForwardingDiagnosticConsumer {
public:
  explicit Relay(clang::DiagnosticConsumer &target) : ForwardingDiagnosticConsumer(target), target(target) {}
  void BeginSourceFile(const clang::LangOptions &language, const clang::Preprocessor *preprocessor) override {
    target.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { target.EndSourceFile(); }

private:
  clang::DiagnosticConsumer &target;
};

/// Lets code generation go ahead for as long as `isOpen` says so.
class Gate : public clang::MultiplexConsumer {
public:
  Gate(std::unique_ptr<clang::ASTConsumer> consumer, std::function<bool(bool atEnd)> isOpen)
      : MultiplexConsumer(std::move(consumer)), isOpen(std::move(isOpen)) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    return !isOpen(false) || MultiplexConsumer::HandleTopLevelDecl(group);
  }
  void HandleTranslationUnit(clang::ASTContext &context) override {
    if (isOpen(true)) MultiplexConsumer::HandleTranslationUnit(context);
  }

private:
  std::function<bool(bool)> isOpen;
};

class GatedAction : public clang::WrapperFrontendAction {
public:
  using WrapperFrontendAction::WrapperFrontendAction;

private:
  virtual bool isOpen(bool atEnd) = 0;

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    auto consumer = WrapperFrontendAction::CreateASTConsumer(compiler, file);
    if (!consumer) return nullptr;
    return std::make_unique<Gate>(std::move(consumer), [this](bool atEnd) { return isOpen(atEnd); });
  }
};

/// What the first pass found in a file with pragmas.
struct Findings {
  std::vector<SourceFile> files; ///< Empty if it has none, or if `needsOpenMP`.
  bool needsOpenMP = false;      ///< It has OpenMP pragmas too, which this compilation does not parse.
  std::string mainText;
};

/// The real action, which stops short of its output once it has seen one of our pragmas, and always under `auto`.
class FirstPass : public GatedAction {
public:
  FirstPass(std::unique_ptr<clang::FrontendAction> action, const Options &options, Findings &findings)
      : GatedAction(std::move(action)), options(options), findings(findings) {}

private:
  bool isOpen(bool) override { return !pipeline || !(pipeline->sawPragma() || options.takesAllLoops); }

  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    pipeline = std::make_unique<Pipeline>(compiler.getPreprocessor());
    WrapperFrontendAction::ExecuteAction();
    const bool withheld = !isOpen(true) && !compiler.getDiagnostics().hasErrorOccurred();
    if (withheld) {
      const clang::SourceManager &sources = compiler.getSourceManager();
      const llvm::Regex openMP("(pragma[ \t]+|[\"(])omp[ \t]");
      findings.mainText = sources.getBufferData(sources.getMainFileID());
      findings.needsOpenMP =
          !compiler.getLangOpts().OpenMP && std::ranges::any_of(userFiles(sources), [&](clang::FileID file) {
            return openMP.match(sources.getBufferData(file));
          });
      if (!findings.needsOpenMP) findings.files = pipeline->run(compiler, {options});
    }
    pipeline.reset();
    if (!withheld) return;
    // The consumer owns a stream on the output file, so it has to go first.
    compiler.setSema(nullptr);
    compiler.setASTConsumer(nullptr);
    compiler.clearOutputFiles(/*EraseFiles=*/true);
  }

  const Options &options;
  Findings &findings;
  std::unique_ptr<Pipeline> pipeline;
};

/// The real action over the rewritten text. The first pass has given the parser's warnings, but not the optimizer's.
class SecondPass : public GatedAction {
public:
  using GatedAction::GatedAction;

private:
  void ExecuteAction() override {
    getCompilerInstance().getDiagnostics().setIgnoreAllWarnings(true);
    WrapperFrontendAction::ExecuteAction();
  }

  bool isOpen(bool atEnd) override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    if (atEnd) compiler.getDiagnostics().setIgnoreAllWarnings(compiler.getDiagnosticOpts().IgnoreWarnings);
    return true;
  }
};

/// The real action, over an input that cannot be rewritten.
class RefusingPass : public clang::WrapperFrontendAction {
public:
  RefusingPass(std::unique_ptr<clang::FrontendAction> action, std::string input)
      : WrapperFrontendAction(std::move(action)), input(std::move(input)) {}

private:
  void ExecuteAction() override {
    if (getCompilerInstance().hasPreprocessor())
      refusePragmas(getCompilerInstance().getPreprocessor(), unsupportedInput(input));
    WrapperFrontendAction::ExecuteAction();
  }

  std::string input;
};

/// One run of the compiler as the user asked for it.
class Compilation {
public:
  Compilation(clang::CompilerInstance &outer, const Options &options)
      : outer(outer), options(options), invocation(outer.getInvocation()) {
    std::vector<const char *> arguments;
    for (const std::string &argument : invocation.getCodeGenOpts().CommandLineArgs)
      arguments.push_back(argument.c_str());
    clang::DiagnosticOptions plain;
    clang::DiagnosticsEngine silent(clang::DiagnosticIDs::create(), plain, new clang::IgnoringDiagConsumer);
    Invocation asked;
    Invocation::CreateFromArgs(asked, arguments, silent);
    invocation.getFrontendOpts().ProgramAction = asked.getFrontendOpts().ProgramAction;
    invocation.getFrontendOpts().ActionName = asked.getFrontendOpts().ActionName;

    // The outer compiler's consumer does these.
    clang::DiagnosticOptions &diagnostics = invocation.getDiagnosticOpts();
    diagnostics.VerifyDiagnostics = false;
    diagnostics.DiagnosticLogFile.clear();
    diagnostics.DiagnosticSerializationFile.clear();
  }

  void run() {
    using namespace clang::frontend;
    const clang::Language language = input().getKind().getLanguage();
    if (input().getKind().getFormat() == clang::InputKind::ModuleMap || input().getKind().isHeaderUnit())
      return refuse("a header unit");
    if (input().getKind().getFormat() != clang::InputKind::Source || language == clang::Language::LLVM_IR)
      return execute();
    if (language != clang::Language::C && language != clang::Language::CXX)
      return refuse("the language '" + clang::languageToString(language).lower() + "'");
    switch (invocation.getFrontendOpts().ProgramAction) {
    case EmitAssembly:
    case EmitBC:
    case EmitLLVM:
    case EmitLLVMOnly:
    case EmitCodeGenOnly:
    case EmitObj:
    case ParseSyntaxOnly: return compile();
    case PrintPreprocessedInput:
    case GenerateModuleInterface:
    case GenerateReducedModuleInterface: return rewriteFirst();
    case GeneratePCH: // Its pragmas are applied in each file that uses it, where its templates are instantiated.
      if (mayHavePragmas({input().getFile().str()}))
        invocation.getDiagnosticOpts().Warnings.emplace_back("no-unknown-pragmas");
      return execute();
    default: return execute();
    }
  }

private:
  using Wrap = std::function<std::unique_ptr<clang::FrontendAction>(std::unique_ptr<clang::FrontendAction>)>;

  clang::FrontendInputFile &input() { return invocation.getFrontendOpts().Inputs.front(); }
  bool readsStandardInput() { return input().getFile() == "-"; }
  bool failed() const { return outer.getDiagnosticClient().getNumErrors() > 0; }

  bool mayHavePragmas(const std::vector<std::string> &inputs) {
    return Scanner()
        .scan(std::filesystem::current_path(), invocation.getCodeGenOpts().CommandLineArgs, inputs)
        .mayHavePragmas;
  }

  void execute(const Wrap &wrap = std::identity(), clang::DiagnosticConsumer *consumer = nullptr) {
    clang::CompilerInstance compiler(std::make_shared<Invocation>(invocation), outer.getPCHContainerOperations());
    std::map<std::string, std::string> texts = replaced;
    for (const SourceFile &file : files)
      if (!file.rewrites.empty()) texts[file.name] = file.rewritten();
    for (const auto &[name, text] : texts)
      compiler.getPreprocessorOpts().addRemappedFile(name, llvm::MemoryBuffer::getMemBufferCopy(text, name).release());
    compiler.setVerboseOutputStream(llvm::nulls());
    compiler.setVirtualFileSystem(outer.getVirtualFileSystemPtr());
    compiler.createDiagnostics(new Relay(consumer ? *consumer : outer.getDiagnosticClient()));
    compiler.LoadRequestedPlugins();
    if (auto action = clang::CreateFrontendAction(compiler)) compiler.ExecuteAction(*wrap(std::move(action)));
  }

  void refuse(const std::string &what) {
    execute([&](auto action) { return std::make_unique<RefusingPass>(std::move(action), what); });
  }

  /// Standard input can be read only once, so later passes get a copy.
  void replaceStandardInput(std::string text) {
    replaced["<stdin>"] = std::move(text);
    input() = clang::FrontendInputFile("<stdin>", input().getKind());
  }

  /// Analyzes in a parse of its own, as the command line does. Returns whether to go on.
  bool analyzeApart(bool warned = false) {
    Unit unit{std::make_shared<Invocation>(invocation), outer.getVirtualFileSystemPtr(), replaced};
    unit.invocation->getFrontendOpts().ProgramAction = clang::frontend::ParseSyntaxOnly;
    unit.invocation->getDependencyOutputOpts() = {};
    expandPrecompiledHeader(*unit.invocation, *unit.fileSystem);
    const Report report = analyze(unit, {options});
    if (!report.failed) files = report.files;
    if (!report.sawPragma) return true;
    const auto warns = [](const SourceFile &file) {
      return llvm::any_of(file.rewrites, [](const Rewrite &rewrite) { return !rewrite.warnings.empty(); });
    };
    if (report.failed || !warned || llvm::any_of(report.files, warns)) llvm::errs() << report.printed;
    if (report.failed) reportError(outer.getDiagnostics(), "the file cannot be rewritten");
    return !report.failed;
  }

  void expandPrecompiledPragmas() {
    if (invocation.getPreprocessorOpts().ImplicitPCHInclude.empty()) return;
    Invocation expanded(invocation);
    expandPrecompiledHeader(expanded, outer.getVirtualFileSystem());
    if (mayHavePragmas(expanded.getPreprocessorOpts().Includes)) invocation = expanded;
  }

  /// For an action that cannot be stopped half way.
  void rewriteFirst() {
    options.takesAllLoops = false;
    expandPrecompiledPragmas();
    std::vector<std::string> inputs = invocation.getPreprocessorOpts().Includes;
    inputs.push_back(input().getFile().str());
    if (readsStandardInput())
      if (auto text = llvm::MemoryBuffer::getSTDIN()) replaceStandardInput((*text)->getBuffer().str());
    if ((!replaced.empty() || mayHavePragmas(inputs)) && !analyzeApart()) return;
    execute();
  }

  void compile() {
    expandPrecompiledPragmas();
    Findings findings;
    execute([&](auto action) { return std::make_unique<FirstPass>(std::move(action), options, findings); });
    if (failed() || (findings.files.empty() && !findings.needsOpenMP)) return;
    if (readsStandardInput()) replaceStandardInput(findings.mainText);
    files = findings.files;
    if (findings.needsOpenMP && !analyzeApart(/*warned=*/true)) return;
    if (invocation.getFrontendOpts().ProgramAction == clang::frontend::ParseSyntaxOnly) return;
    const Wrap again = [](auto action) { return std::make_unique<SecondPass>(std::move(action)); };
    if (!hasUnasked(files)) return execute(again);

    // Code generation may still reject loops that no pragma has asked for.
    std::string said;
    llvm::raw_string_ostream stream(said);
    clang::TextDiagnosticPrinter printer(stream, invocation.getDiagnosticOpts());
    const bool compiles = survives([&] { execute(again, &printer); }) && printer.getNumErrors() == 0;
    if (!compiles) {
      dropUnasked(files);
      execute(again);
    }
    if (!failed()) llvm::errs() << (compiles ? said : withdrawalOf(input().getFile().str(), said));
  }

  clang::CompilerInstance &outer;
  Options options;
  Invocation invocation;
  std::map<std::string, std::string> replaced; ///< The text that came on standard input, under a name.
  std::vector<SourceFile> files;               ///< With their rewrites.
};

class Plugin : public clang::PluginASTAction {
  /// The nested compilers load their plugins too, and must keep their own action.
  static inline bool isRunning = false;

  ActionType getActionType() override { return isRunning ? CmdlineAfterMainAction : ReplaceAction; }

  bool ParseArgs(const clang::CompilerInstance &compiler, const std::vector<std::string> &arguments) override {
    try {
      for (const llvm::StringRef argument : arguments) {
        const auto [name, value] = argument.split('=');
        setOption(options, name.str(), value.str());
      }
    } catch (const UsageError &error) {
      reportError(compiler.getDiagnostics(), error.what());
      return false;
    }
    return true;
  }

  /// Does all the work, and returns false so that the outer compiler does no more.
  bool BeginInvocation(clang::CompilerInstance &compiler) override {
    isRunning = true;
    try {
      Compilation(compiler, options).run();
    } catch (const std::exception &error) {
      reportError(compiler.getDiagnostics(), error.what());
    }
    isRunning = false;
    return false;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  Options options;
};

const clang::FrontendPluginRegistry::Add<Plugin> Registration("loopweave", "applies '#pragma weave' schedules");

} // namespace
} // namespace loopweave
