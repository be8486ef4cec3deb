#include "tool/launch/Launch.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"
#include "tool/Files.h"
#include "tool/Project.h"
#include "tool/Recovery.h"
#include "tool/Scan.h"
#include "tool/Settings.h"
#include "tool/Unasked.h"
#include "tool/Words.h"
#include "tool/launch/HostPreprocessing.h"
#include "tool/launch/Preprocessed.h"
#include "tool/launch/Process.h"

#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>

namespace loopweave {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words concatenate(std::initializer_list<Words> parts) {
  Words all;
  for (const Words &part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

std::function<std::string(const std::string &)> into(const OverlayTree &mirror) {
  return [&mirror](const std::string &path) { return mirror.map(path); };
}

/// Arguments that came in a response file may be too long for a command line.
int runIn(const OverlayTree &mirror, const Words &start, const Words &arguments, Redirects redirects) {
  const std::vector<llvm::StringRef> references(arguments.begin(), arguments.end());
  if (llvm::sys::commandLineFitsWithinSystemLimits(join(start, " "), references))
    return run(concatenate({start, arguments}), redirects);
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const std::string &argument : arguments) llvm::sys::printArg(stream << "\n", argument, /*Quote=*/true);
  writeFiles({{mirror.scratch("arguments"), text}});
  return run(concatenate({start, {"@" + mirror.scratch("arguments")}}), redirects);
}

/// The compilation of files that may have pragmas. No mirror exists during the analysis, so a signal ends that at once.
class LaunchedCommand {
public:
  /// A trial prints nothing unless it succeeds.
  LaunchedCommand(const CompilerCommand &command, const Words &words, bool isTrial = false)
      : command(command), key(fs::current_path().string() + "\n" + join(words, "\n")), isTrial(isTrial) {}

  std::string withheld; ///< What a trial has not printed.

  /// Throws `Refusal` if an input that cannot be rewritten has one of our pragmas.
  void checkForeign(const CompilerCommand::Source &input) const {
    // The compiler looks for a header unit as for an include.
    if (!Scanner()
             .scan(fs::current_path(), concatenate({command.arguments, {"-include", input.name}}), {})
             .mayHavePragmas)
      return;
    const std::string kind = input.kind();
    const bool isPreprocessed = kind.ends_with("cpp-output");
    const std::optional<Location> pragma =
        firstPragmaIn(isPreprocessed ? readFile(input.name) : preprocess(input), input.name);
    if (!pragma) return;
    if (isPreprocessed)
      throw Refusal(*pragma, "the launcher cannot apply this pragma in '" + input.name +
                                 "', which is already preprocessed; preprocess through the launcher too");
    const bool isHeader = kind.empty() || kind.ends_with("-header");
    throw Refusal(*pragma, unsupportedInput(isHeader ? "a header unit" : "the language '" + kind + "'"));
  }

  /// Has the real compiler preprocess the sources. Returns whether it met one of our pragmas. Throws `Failure`.
  bool probe(const std::set<fs::path> &files) {
    for (const fs::path &file : files) {
      const auto holdsIt = [&](const std::string &folder) { return isInside(resolve(file), resolve(folder)); };
      const bool isSystem = holdsIt("/usr/local/include") || std::ranges::any_of(command.systemFolders, holdsIt);
      if (!isSystem || hasPragma(readFile(file))) premises.add(file);
    }
    OverlayTree mirror(key);
    const std::string output = mirror.scratch("preprocessed");
    while (true) {
      premises.putMarked(mirror);
      fs::remove(output);
      if (runIn(mirror, {command.compiler, "-E", "-dD", "-w"}, command.forPreprocessing(into(mirror)),
                {"", output, ""}) != 0) {
        const Words plain = concatenate({{command.compiler, "-E"}, command.forPreprocessing(std::identity())});
        if (!isTrial && run(plain, {"", "", std::nullopt}) == 0) checkImports(); // GCC knows a header unit by its path.
        throw Failure("'" + command.compiler + "' cannot preprocess the source");
      }
      const std::string text = readFile(output);
      if (premises.observe(text, mirror)) return firstPragmaIn(text).has_value();
    }
  }

  /// Returns false after a refusal, and in a trial that has found nothing to add to the pragmas.
  bool rewrite(const Options &options) {
    if (!isClang() && !premises.macro("__cpp_modules").empty()) checkImports();
    std::vector<Command> commands;
    for (const CompilerCommand::Source &source : command.sources) {
      Words line = concatenate(
          {{command.compiler}, premises.defaults(command.isCxx(source)), premises.pinnedFlags(command.only(source))});
      clang::tooling::addTargetAndModeForProgramName(line, command.compiler);
      commands.emplace_back(fs::current_path().string(), source.name, line, "");
    }
    checkTarget(commands.front());
    Project project = analyzeProject(commands, premises.pinnedTexts(), {options}, {.jobs = 1, .quiet = isTrial});
    if (isTrial && llvm::any_of(project.messages, [](const Message &each) { return each.isError && !each.isOurs; }))
      withheld = withdrawalOf(command.sources.front().name, project.printed,
                              "Clang cannot parse it (-isystem helps with a library's headers)");
    if (project.failed || (isTrial && !hasUnasked(project.files))) return false;
    if (isTrial) withheld = project.printed;

    for (SourceFile &file : project.files) {
      if (file.rewrites.empty()) continue;
      const std::string name = premises.nameOf(file.path);
      if (name.empty())
        throw Refusal(file.rewrites.front().replacement.begin,
                      "the launcher cannot put a rewritten copy in this file's place; name its folder with -I");
      for (Rewrite &rewrite : file.rewrites) {
        std::string &text = rewrite.replacement.text;
        for (const std::string &ours : {file.name, rewrite.presumedFile})
          if (resolve(ours) == file.path) text = replaceAll(text, stringLiteral(ours), stringLiteral(name));
        rewrite.renameFile(name);
      }
      file.name = name;
      file.text = readFile(file.path);
      rewritten[file.path] = file.rewritten();
    }
    if (rewritten.empty()) throw Failure("'" + command.compiler + "' sees a Loopweave pragma that Clang does not see");
    return true;
  }

  int compile() {
    OverlayTree mirror(key);
    premises.putFinal(mirror, rewritten);
    Words added = mirror.prefixMaps();
    // After any prefix map, Clang would drop the `./` from `__FILE__`.
    const auto asksForThat = [](const std::string &word) {
      return llvm::Regex("^-f(file-prefix-map|macro-prefix-map|file-compilation-dir|file-reproducible)").match(word);
    };
    if (int major = 0; llvm::to_integer(premises.macro("__clang_major__"), major) && major >= 15 &&
                       llvm::none_of(command.arguments, asksForThat))
      added.emplace_back("-fno-file-reproducible");
    if (llvm::sys::Process::StandardErrHasColors()) added.emplace_back("-fdiagnostics-color=always");
    // A header says so too, but its includer may pop that.
    if (isClang()) added.emplace_back("-Wno-pass-failed");
    // The importers of a module would look for its source in the mirror.
    if (isClang() && std::ranges::count(command.sources, "c++-module", &CompilerCommand::Source::kind) > 0)
      added.insert(added.end(), {"-Xclang", "-fmodules-embed-all-files"});
    const std::string output = mirror.scratch("stdout"), errors = mirror.scratch("stderr");
    const int status = runIn(mirror, concatenate({command.wrappers, {command.compiler}, added}),
                             command.mapped(into(mirror)), {std::nullopt, output, errors});

    if (isTrial && status != 0) {
      withheld = withdrawalOf(command.sources.front().name, mirror.unmap(readFile(errors)));
      return status;
    }

    // `-MJ` lists the arguments in JSON.
    const std::string recorded = join(added, "", [](const std::string &word) { return ", \"" + word + '"'; });
    const auto restore = [&](const std::string &text) { return mirror.unmap(replaceAll(text, recorded, "")); };
    for (const std::string &file : command.textOutputs()) {
      const std::string text = fs::is_regular_file(file) ? readFile(file) : "", restored = restore(text);
      if (restored != text) writeFiles({{file, restored}});
    }
    print(command.printsNames() ? restore(readFile(output)) : readFile(output));
    llvm::errs() << withheld << mirror.unmap(readFile(errors));
    return status;
  }

  /// Compiles a source that comes on standard input, where there is no file to put a copy in the place of.
  int compileStandardInput(const Words &words, Words inputs) const {
    const auto text = llvm::MemoryBuffer::getSTDIN();
    const OverlayTree mirror(key);
    const std::string copy = mirror.scratch("stdin");
    inputs.push_back(copy);
    writeFiles({{copy, text ? (*text)->getBuffer().str() : ""}});
    if (Scanner().scan(fs::current_path(), command.arguments, inputs).mayHavePragmas)
      throw Failure("the launcher cannot rewrite standard input; compile a file");
    return run(words, {copy, std::nullopt, std::nullopt});
  }

private:
  bool isClang() const { return !premises.macro("__clang__").empty(); }

  std::string preprocess(const CompilerCommand::Source &input) const {
    const OverlayTree mirror(key);
    const std::string output = mirror.scratch("preprocessed");
    if (runIn(mirror, {command.compiler, "-E", "-w"}, command.only(input), {"", output, std::nullopt}) != 0)
      throw Failure("'" + command.compiler + "' cannot preprocess '" + input.name + "'");
    return readFile(output);
  }

  void checkImports() const {
    if (const std::optional<Location> place = premises.firstImport())
      throw Refusal(*place, "Loopweave cannot read the modules that '" + command.compiler +
                                "' compiles, so a file with its pragmas cannot import one; move the scheduled loops to "
                                "a file or a module that imports nothing, or build with Clang 22");
  }

  void checkTarget(const Command &parse) const {
    const Unit unit = unitOf(parse);
    if (!unit.invocation) return;
    const llvm::Triple triple(unit.invocation->getTargetOpts().Triple);
    const std::string pointer = premises.macro("__SIZEOF_POINTER__");
    const bool isX86 = !premises.macro("__x86_64__").empty() || !premises.macro("__i386__").empty();
    if (!pointer.empty() && (pointer != std::to_string(triple.getArchPointerBitWidth() / 8) || isX86 != triple.isX86()))
      throw Failure("'" + command.compiler + "' compiles for another machine than " + triple.str() +
                    "; call it by a name that begins with its target, such as aarch64-linux-gnu-g++");
  }

  const CompilerCommand &command;
  std::string key; ///< Of each mirror.
  const bool isTrial;
  HostPreprocessing premises;
  std::map<std::string, std::string> rewritten; ///< By real path.
};

/// Applies the pragmas, and no more.
int launchAsAsked(const CompilerCommand &command, const Words &words, const Options &options) {
  const auto scan = [&](const Words &files) { return Scanner().scan(fs::current_path(), command.arguments, files); };
  LaunchedCommand launch(command, words);
  Words inputs;
  for (const auto *list : {&command.sources, &command.foreign})
    for (const CompilerCommand::Source &input : *list) inputs.push_back(input.name);
  if (contains(inputs, "-")) return launch.compileStandardInput(words, inputs);
  if (!command.listsDependenciesOnly)
    for (const CompilerCommand::Source &input : command.foreign) launch.checkForeign(input);

  // A precompiled header keeps its pragmas. The files that use it read its source instead.
  if (!command.headers.empty() && command.sources.empty() && scan(command.headers).mayHavePragmas)
    return run(concatenate({words, {"-Wno-unknown-pragmas"}}));

  Words sources;
  for (const CompilerCommand::Source &source : command.sources) sources.push_back(source.name);
  const Scanner::Result scanned = scan(sources);
  if (sources.empty() || command.listsDependenciesOnly || !scanned.mayHavePragmas) return run(words);

  if (!launch.probe(scanned.files)) return run(words);
  return launch.rewrite(options) ? launch.compile() : 1;
}

bool mayHaveLoop(const fs::path &file) {
  const std::string text = readFile(file);
  for (llvm::StringRef rest = text; rest.contains("for");) {
    rest = rest.split("for").second.ltrim(" \t\r\n\\");
    if (rest.starts_with("(") || rest.starts_with("/")) return true;
  }
  return false;
}

/// Schedules the loops without pragmas too. Returns whether that has made the output; `warning` may say why not.
bool compilesWithAuto(const CompilerCommand &command, const Words &words, const Options &options,
                      std::string &warning) try {
  Words sources;
  for (const CompilerCommand::Source &source : command.sources)
    if (source.name != "-" && source.kind() != "c++-module") sources.push_back(source.name);
  if (sources.empty() || sources.size() < command.sources.size() || !command.foreign.empty() || command.preprocesses ||
      command.listsDependenciesOnly)
    return false;
  const std::set<fs::path> files = Scanner().scan(fs::current_path(), command.arguments, sources).files;
  if (std::ranges::none_of(files, mayHaveLoop)) return false;
  LaunchedCommand trial(command, words, /*isTrial=*/true);
  trial.probe(files);
  bool isRewritten = false;
  if (!survives([&] { isRewritten = trial.rewrite(options); })) return false;
  if (isRewritten && trial.compile() == 0) return true;
  warning = trial.withheld;
  return false;
} catch (const std::exception &) { // The compiler, or the launch without --auto, will say what is wrong.
  return false;
}

} // namespace

int launch(const Words &words, const Options &options) {
  const CompilerCommand command(words);
  std::string warning;
  if (options.takesAllLoops && compilesWithAuto(command, words, options, warning)) return 0;
  Options asked = options;
  asked.takesAllLoops = false;
  const int status = launchAsAsked(command, words, asked);
  if (status == 0) llvm::errs() << warning;
  return status;
}

} // namespace loopweave
