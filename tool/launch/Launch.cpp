#include "tool/launch/Launch.h"

#include "analysis/model/Strings.h"
#include "tool/Files.h"
#include "tool/Project.h"
#include "tool/Scan.h"
#include "tool/Settings.h"
#include "tool/Words.h"
#include "tool/launch/Premises.h"

#include <clang/Tooling/Tooling.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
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

/// `redirects` is empty, or has a file or nothing for each standard stream.
int run(const Words &words, llvm::ArrayRef<std::optional<llvm::StringRef>> redirects = {}) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(words.front());
  if (!program) throw Failure("cannot run '" + words.front() + "': " + program.getError().message());
  std::string problem;
  const std::vector<llvm::StringRef> arguments(words.begin(), words.end());
  const int status = llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt, redirects, 0, 0, &problem);
  if (status < 0) throw Failure("'" + words.front() + "' failed: " + problem);
  return status;
}

/// The compilation of files that may have pragmas.
class Launch {
public:
  Launch(const CompilerCommand &command, const Words &words)
      : command(command), mirror(fs::current_path().string() + "\n" + join(words, "\n")) {}

  /// Has the real compiler preprocess the sources. Returns whether it met one of our pragmas. Throws `Failure`.
  bool probe(const std::set<fs::path> &files) {
    for (const fs::path &file : files) {
      const auto holdsIt = [&](const std::string &folder) { return isInside(resolve(file), resolve(folder)); };
      const bool isSystem = holdsIt("/usr/local/include") || std::ranges::any_of(command.systemFolders, holdsIt);
      if (!isSystem || hasPragma(readFile(file))) premises.add(file);
    }
    const std::string output = mirror.scratch("preprocessed");
    while (true) {
      premises.putMarked(mirror);
      fs::remove(output);
      if (runMapped({command.compiler, "-E", "-dD", "-w"}, command.forPreprocessing(mapper()), {"", output, ""}) != 0) {
        run(concatenate({{command.compiler, "-E"}, command.forPreprocessing(std::identity())}), {"", "", std::nullopt});
        throw Failure("'" + command.compiler + "' cannot preprocess the source");
      }
      const std::string text = readFile(output);
      if (premises.observe(text, mirror)) return hasPragma(text);
    }
  }

  /// Returns false after a refusal.
  bool rewrite(const Options &options) {
    std::vector<Command> commands;
    for (const CompilerCommand::Source &source : command.sources) {
      Words line = concatenate(
          {{command.compiler}, premises.defaults(command.isCxx(source)), premises.pinnedFlags(command.only(source))});
      clang::tooling::addTargetAndModeForProgramName(line, command.compiler);
      commands.emplace_back(fs::current_path().string(), source.name, line, "");
    }
    checkTarget(commands.front());
    Project project = analyzeProject(commands, premises.pinnedTexts(), {options}, {.jobs = 1});
    if (project.failed) return false;

    std::map<std::string, std::string> rewritten;
    for (SourceFile &file : project.files) {
      if (file.rewrites.empty()) continue;
      const std::string name = premises.nameOf(file.path);
      if (name.empty())
        throw Refusal(file.rewrites.front().replacement.begin,
                      "the launcher cannot put a rewritten copy in this file's place; name its folder with -I");
      for (Rewrite &rewrite : file.rewrites) {
        if (rewrite.presumedFile != file.name) continue;
        rewrite.replacement.text = replaceAll(rewrite.replacement.text, '"' + file.name + '"', '"' + name + '"');
        rewrite.presumedFile = name;
      }
      file.text = readFile(file.path);
      rewritten[file.path] = file.rewritten();
    }
    if (rewritten.empty()) throw Failure("'" + command.compiler + "' sees a Loopweave pragma that Clang does not see");
    premises.putFinal(mirror, rewritten);
    return true;
  }

  int compile() {
    Words start = concatenate({command.wrappers, {command.compiler}, mirror.prefixMaps()});
    if (llvm::sys::Process::StandardErrHasColors()) start.emplace_back("-fdiagnostics-color=always");
    const std::string output = mirror.scratch("stdout"), errors = mirror.scratch("stderr");
    const int status = runMapped(start, command.mapped(mapper()), {std::nullopt, output, errors});
    print(command.printsNames() ? mirror.unmap(readFile(output)) : readFile(output));
    llvm::errs() << mirror.unmap(readFile(errors));
    for (const std::string &file : command.textOutputs())
      if (fs::is_regular_file(file)) writeFiles({{file, mirror.unmap(readFile(file))}});
    return status;
  }

  /// Compiles a source that comes on standard input, where there is no file to put a copy in the place of.
  int compileStandardInput(const Words &words) {
    const std::string copy = mirror.scratch("stdin");
    const auto text = llvm::MemoryBuffer::getSTDIN();
    writeFiles({{copy, text ? (*text)->getBuffer().str() : ""}});
    if (Scanner().scan(fs::current_path(), command.arguments, {copy}).mayHavePragmas)
      throw Failure("the launcher cannot rewrite standard input; compile a file");
    return run(words, {copy, std::nullopt, std::nullopt});
  }

private:
  std::function<std::string(const std::string &)> mapper() const {
    return [this](const std::string &path) { return mirror.map(path); };
  }

  /// Arguments that came in a response file may be too long for a command line.
  int runMapped(const Words &start, const Words &arguments, llvm::ArrayRef<std::optional<llvm::StringRef>> redirects) {
    const std::vector<llvm::StringRef> references(arguments.begin(), arguments.end());
    if (llvm::sys::commandLineFitsWithinSystemLimits(join(start, " "), references))
      return run(concatenate({start, arguments}), redirects);
    std::string text;
    llvm::raw_string_ostream stream(text);
    for (const std::string &argument : arguments) llvm::sys::printArg(stream << "\n", argument, /*Quote=*/true);
    writeFiles({{mirror.scratch("arguments"), text}});
    return run(concatenate({start, {"@" + mirror.scratch("arguments")}}), redirects);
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
  Mirror mirror;
  Premises premises;
};

} // namespace

int launch(const Words &words, const Options &options) {
  const CompilerCommand command(words);
  const auto scan = [&](const Words &files) { return Scanner().scan(fs::current_path(), command.arguments, files); };
  // A precompiled header keeps its pragmas. The files that use it read its source instead.
  if (!command.headers.empty() && command.sources.empty() && scan(command.headers).mayHavePragmas)
    return run(concatenate({words, {"-Wno-unknown-pragmas"}}));

  Words sources;
  for (const CompilerCommand::Source &source : command.sources) sources.push_back(source.name);
  if (contains(sources, "-")) return Launch(command, words).compileStandardInput(words);
  const Scanner::Result scanned = scan(sources);
  if (sources.empty() || command.listsDependenciesOnly || !scanned.mayHavePragmas) return run(words);

  Launch launch(command, words);
  if (!launch.probe(scanned.files)) return run(words);
  return launch.rewrite(options) ? launch.compile() : 1;
}

} // namespace loopweave
