#include "tool/Parse.h"

#include "tool/Scan.h"
#include "tool/Settings.h"
#include "tool/Sources.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Options/OptionUtils.h>
#include <clang/Options/Options.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <dlfcn.h>
#include <filesystem>

namespace loopweave {
namespace {

/// The headers that belong to the Clang library in this process, wherever that is installed.
std::string resourceDirectory() {
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&clang::getDriverOptTable), &library);
  llvm::SmallString<256> path;
  if (llvm::sys::fs::real_path(library.dli_fname, path)) path = library.dli_fname;
  return clang::GetResourcesPath(path);
}

bool affectsParse(const llvm::opt::Arg &argument) {
  using namespace clang::options;
  const llvm::opt::Option &option = argument.getOption();
  if (option.hasFlag(Unsupported)) return false;
  for (ID other : {OPT_UNKNOWN,
                   OPT_o,
                   OPT_M_Group,
                   OPT_Action_Group,
                   OPT_save_temps_EQ,
                   OPT_fplugin_EQ,
                   OPT_fplugin_arg,
                   OPT_fpass_plugin_EQ,
                   OPT_g_Group,
                   OPT_Link_Group,
                   OPT_Wa_COMMA,
                   OPT_flto_EQ,
                   OPT_mtune_EQ,
                   OPT_mfpmath_EQ,
                   OPT_v,
                   OPT_H,
                   OPT_pedantic_errors,
                   OPT_offload_targets_EQ,
                   OPT_offload_arch_EQ,
                   OPT_fopenacc,
                   OPT_fprofile_use,
                   OPT_fprofile_use_EQ,
                   OPT_fsanitize_recover_EQ,
                   OPT_specs_EQ,
                   OPT__serialize_diags})
    if (option.matches(other)) return false;
  if (option.matches(OPT_Wp_COMMA)) return !llvm::StringRef(argument.getValue()).starts_with("-M");
  // Some warnings are errors unless the user turns them off.
  return !option.matches(OPT_W_Group) ||
         (option.matches(OPT_W_Joined) && llvm::StringRef(argument.getValue()).starts_with("no-"));
}

using CompilerFlag = std::vector<std::string>; ///< With its values.

/// The flags that concern a parse, and the command's own file: a build may compile and link several at once.
std::vector<CompilerFlag> flagsOf(const Command &command) {
  const std::vector<std::string> words =
      expandResponseFiles(llvm::ArrayRef(command.CommandLine).drop_front(), command.Directory);
  std::vector<const char *> given;
  for (const std::string &word : words) given.push_back(word.c_str());
  unsigned missingIndex = 0, missingCount = 0;
  llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      given, missingIndex, missingCount, llvm::opt::Visibility(clang::options::ClangOption));

  const auto inputs = parsed.filtered(clang::options::OPT_INPUT);
  const auto own = llvm::find_if(inputs, [&](const llvm::opt::Arg *input) {
    const std::filesystem::path folder = command.Directory;
    std::error_code ignored;
    return std::filesystem::equivalent(folder / input->getValue(), folder / command.Filename, ignored);
  });
  std::vector<CompilerFlag> kept;
  for (const llvm::opt::Arg *argument : parsed) {
    if (!affectsParse(*argument)) continue;
    if (own != inputs.end() && argument != *own && argument->getOption().matches(clang::options::OPT_INPUT)) continue;
    llvm::opt::ArgStringList rendered;
    argument->render(parsed, rendered);
    kept.emplace_back(rendered.begin(), rendered.end());
  }
  return kept;
}

/// Sets the unit's invocation, or else its problem.
bool accept(Unit &unit, const std::string &compiler, const std::vector<CompilerFlag> &flags) {
  static const std::string resources = "-resource-dir=" + resourceDirectory();
  std::vector<const char *> arguments{compiler.c_str(), resources.c_str(), "-Qunused-arguments"};
  for (const CompilerFlag &flag : flags)
    for (const std::string &word : flag) arguments.push_back(word.c_str());

  clang::DiagnosticOptions quiet;
  quiet.IgnoreWarnings = true;
  unit.problem.clear();
  llvm::raw_string_ostream stream(unit.problem);
  clang::TextDiagnosticPrinter printer(stream, quiet);
  printer.setPrefix("loopweave");
  auto diagnostics = clang::CompilerInstance::createDiagnostics(*unit.fileSystem, quiet, &printer, false);
  auto invocation = clang::createInvocation(arguments, {.Diags = diagnostics, .VFS = unit.fileSystem});
  if (!invocation || diagnostics->hasErrorOccurred()) return false;
  unit.invocation = std::move(invocation);
  return true;
}

/// Clang knows many of GCC's `-f` and `-m` flags by name, and not all of their values. Keeps those that it takes.
void acceptInPart(Unit &unit, const std::string &compiler, const std::vector<CompilerFlag> &flags) {
  std::vector<CompilerFlag> kept = flags;
  for (CompilerFlag &flag : kept)
    if (flag.front().starts_with("-f") || flag.front().starts_with("-m")) flag.clear();
  if (!accept(unit, compiler, kept)) return;
  for (size_t i = 0; i < flags.size(); i++) {
    if (!kept[i].empty()) continue;
    kept[i] = flags[i];
    if (!accept(unit, compiler, kept)) kept[i].clear();
  }
}

/// Prints diagnostics into a report, and files them there too.
class DiagnosticRecorder : public clang::DiagnosticConsumer {
public:
  DiagnosticRecorder(Report &report, clang::DiagnosticOptions &options)
      : report(report), stream(report.printed), printer(stream, options) {
    stream.enable_colors(options.ShowColors);
  }

  void BeginSourceFile(const clang::LangOptions &language, const clang::Preprocessor *preprocessor) override {
    dialect = &language;
    printer.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer.EndSourceFile(); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &info) override {
    const bool isOurs = info.getID() >= clang::diag::DIAG_UPPER_LIMIT;
    const bool isError = level >= clang::DiagnosticsEngine::Error;
    if (level != clang::DiagnosticsEngine::Note) dropping = !isOurs && !isError;
    if (dropping) return;
    printer.HandleDiagnostic(level, info);
    report.failed |= isError;

    llvm::SmallString<256> text;
    info.FormatDiagnostic(text);
    Note note{{}, text.str().str()};
    if (info.hasSourceManager()) {
      note.location = physicalLocation(info.getSourceManager(), info.getLocation());
      if (info.getNumFixItHints() == 1) note.fix = editOf(info.getSourceManager(), info.getFixItHint(0));
    }
    if (level != clang::DiagnosticsEngine::Note)
      report.messages.push_back({{note.location, note.message, {}, note.fix}, isError, isOurs});
    else if (!report.messages.empty())
      report.messages.back().diagnostic.notes.push_back(note);
  }

private:
  std::optional<Edit> editOf(const clang::SourceManager &sources, const clang::FixItHint &hint) const {
    if (!dialect || hint.RemoveRange.getBegin().isMacroID()) return {};
    const clang::CharSourceRange range = clang::Lexer::getAsCharRange(hint.RemoveRange, sources, *dialect);
    const Location begin = physicalLocation(sources, range.getBegin());
    if (begin.line == 0) return {};
    return Edit{begin, physicalLocation(sources, range.getEnd()).offset - begin.offset, hint.CodeToInsert};
  }

  Report &report;
  llvm::raw_string_ostream stream;
  clang::TextDiagnosticPrinter printer;
  const clang::LangOptions *dialect = nullptr;
  bool dropping = false;
};

class AnalysisAction : public clang::ASTFrontendAction {
public:
  AnalysisAction(const Request &request, Report &report) : request(request), report(report) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    Pipeline pipeline(compiler.getPreprocessor());
    ASTFrontendAction::ExecuteAction();
    report.sawPragma = pipeline.sawPragma();
    report.parsed = !report.failed && compiler.hasSema();
    for (const clang::FileID file : userFiles(compiler.getSourceManager()))
      report.read.insert(realPath(compiler.getSourceManager(), file));
    if (report.parsed) report.files = pipeline.run(compiler, request);
    report.found = std::move(pipeline.found);
  }

  const Request &request;
  Report &report;
};

Report parse(const Unit &unit, const clang::CompilerInvocation &invocation, const Request &request) {
  Report report;
  {
    clang::CompilerInstance compiler(std::make_shared<clang::CompilerInvocation>(invocation));
    for (const auto &[path, text] : unit.unsaved)
      compiler.getPreprocessorOpts().addRemappedFile(path, llvm::MemoryBuffer::getMemBuffer(text, path).release());
    compiler.setVerboseOutputStream(llvm::nulls());
    compiler.createVirtualFileSystem(unit.fileSystem);
    compiler.createDiagnostics(new DiagnosticRecorder(report, compiler.getDiagnosticOpts()));
    AnalysisAction analysis(request, report);
    compiler.ExecuteAction(analysis);
  }
  report.failed |= !report.parsed;
  return report;
}

} // namespace

Unit unitOf(const Command &command) {
  Unit unit{nullptr, llvm::vfs::createPhysicalFileSystem()};
  if (std::error_code error = unit.fileSystem->setCurrentWorkingDirectory(command.Directory)) {
    unit.problem = "loopweave: error: cannot enter '" + command.Directory + "': " + error.message() + "\n";
    return unit;
  }
  const std::vector<CompilerFlag> flags = flagsOf(command);
  if (!accept(unit, command.CommandLine.front(), flags)) acceptInPart(unit, command.CommandLine.front(), flags);
  if (!unit.invocation) return unit;

  clang::CompilerInvocation &invocation = *unit.invocation;
  invocation.getFrontendOpts().DisableFree = false;
  invocation.getFrontendOpts().Plugins.clear();
  invocation.getDiagnosticOpts().ShowColors = llvm::sys::Process::StandardErrHasColors();
  if (hasSourceExtension(command.Filename)) {
    expandPrecompiledHeader(invocation, *unit.fileSystem);
    return unit;
  }
  // A header borrows the flags of a source, whose precompiled header may hold this very one.
  clang::PreprocessorOptions &preprocessor = invocation.getPreprocessorOpts();
  preprocessor.ImplicitPCHInclude.clear();
  std::erase_if(preprocessor.Includes, [&](const std::string &name) {
    return llvm::sys::path::stem(name).ends_with("pch") || unit.fileSystem->exists(name + ".gch");
  });
  return unit;
}

std::vector<std::string> expandResponseFiles(llvm::ArrayRef<std::string> words, const std::string &directory) {
  llvm::SmallVector<const char *> expanded;
  for (const std::string &word : words) expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.setCurrentDir(directory).expandResponseFiles(expanded))
    throw Failure(toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

void expandPrecompiledHeader(clang::CompilerInvocation &invocation, llvm::vfs::FileSystem &fileSystem) {
  clang::PreprocessorOptions &options = invocation.getPreprocessorOpts();
  const std::string precompiled = std::exchange(options.ImplicitPCHInclude, "");
  if (precompiled.empty()) return;
  clang::FileManager files(invocation.getFileSystemOpts(), &fileSystem);
  clang::DiagnosticOptions plain;
  clang::DiagnosticsEngine silent(clang::DiagnosticIDs::create(), plain, new clang::IgnoringDiagConsumer);
  const std::string source =
      clang::ASTReader::getOriginalSourceFile(precompiled, files, clang::RawPCHContainerReader(), silent);
  const auto isSource = [&](const std::string &name) {
    return files.getOptionalFileRef(name) == files.getOptionalFileRef(source);
  };
  if (!source.empty() && std::ranges::none_of(options.Includes, isSource))
    options.Includes.insert(options.Includes.begin(), source);
}

bool parseOpenMP(clang::CompilerInvocation &invocation) {
  clang::LangOptions &language = invocation.getLangOpts();
  if (language.OpenMP) return false;
  // This is -fopenmp-simd, which parses every construct and defines no macro.
  language.OpenMP = 51;
  language.OpenMPSimd = true;
  return true;
}

Report analyze(const Unit &unit, const Request &request) {
  if (!unit.invocation)
    return {.failed = true,
            .messages = {{{{}, llvm::StringRef(unit.problem).trim().str()}, true, false}},
            .printed = unit.problem};
  clang::CompilerInvocation invocation(*unit.invocation);
  const bool addedOpenMP = parseOpenMP(invocation);
  Report report = parse(unit, invocation, request);
  // A build without OpenMP may hold OpenMP pragmas that Clang rejects, which are no fault there.
  const bool compileError = std::ranges::any_of(report.messages, [](const Message &m) { return !m.isOurs; });
  if (addedOpenMP && compileError) return parse(unit, *unit.invocation, request);
  return report;
}

} // namespace loopweave
