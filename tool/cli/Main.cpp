#include "tool/Files.h"
#include "tool/Settings.h"
#include "tool/Words.h"
#include "tool/cli/Outputs.h"
#include "tool/explain/Formats.h"
#include "tool/launch/Launch.h"
#include "tool/launch/Process.h"
#include "tool/lsp/Server.h"
#include "tool/suggest/Suggest.h"
#include "tool/tune/Tune.h"

#include <clang/Basic/Version.h>
#include <isl/version.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/TargetSelect.h>

#include <csignal>
#include <unistd.h>

namespace loopweave {
namespace {

using Job = CommandLine::Job;

void printSummary(const Project &project) {
  size_t regions = 0;
  for (const SourceFile &file : project.files) regions += file.rewrites.size();
  const auto errors = static_cast<size_t>(std::ranges::count(project.messages, true, &Message::isError));
  llvm::errs() << "loopweave: " << counted(project.inputs.size(), "file") << ", " << project.parsed << " parsed, "
               << counted(regions, "region") << " scheduled, " << counted(errors, "error") << "\n";
}

std::string explanationOf(const Project &project, const std::string &format) {
  if (format == "json") return asJson(project);
  return format == "html" ? asHtml(project) : asText(project);
}

void printSafety(const Project &project) {
  const auto loops = [&](LoopSafety safety) {
    return llvm::count(llvm::make_second_range(project.parallelLoops), safety);
  };
  llvm::errs() << "loopweave: " << counted(project.parallelLoops.size(), "OpenMP loop") << ": "
               << loops(LoopSafety::Races) << " certain to conflict, " << loops(LoopSafety::Undecided)
               << " undecided\n";
}

void checkOperands(const CommandLine &line) {
  std::signal(SIGXFSZ, SIG_IGN); // A file size limit is then an error like a full disk.
  for (const std::string &file : line.operands) {
    if (file == "-" || std::filesystem::is_other(file))
      throw UsageError("'" + file + "' is not a regular file; save the source first");
    readFile(file);
  }
}

int printSuggestions(const CommandLine &line) {
  checkOperands(line);
  const SuggestResult result = suggest(line);
  writeResult(line, result.read, result.report);
  llvm::errs() << result.summary;
  return result.failed ? 1 : 0;
}

int processFiles(const CommandLine &line) {
  checkOperands(line);
  std::vector<Command> commands = findCommands(line.flags, line.operands);
  // Locks and clauses may stand under `#ifdef _OPENMP`.
  if (line.checksRaces)
    for (Command &command : commands) addFlags(command, {"-fopenmp"});
  const bool isWholeProject = line.operands.empty();
  const bool isSeveral = isWholeProject ? commands.size() > 1 : line.operands.size() > 1;
  if (line.job == Job::Rewrite && isSeveral && !line.inPlace && line.outputFolder.empty())
    throw UsageError("several files need --out-dir or -i");

  Request request{line.options, line.job == Job::Explain};
  request.reachesHeaders = line.job != Job::Rewrite || line.inPlace || !line.outputFolder.empty();
  request.checksRaces = line.checksRaces;
  const bool skips = isWholeProject && !line.options.takesAllLoops && !line.checksRaces;
  const Project project = analyzeProject(commands, {}, request, {line.jobs, skips, line.format == "sarif"});
  if (!project.failed && line.job == Job::Rewrite) writeRewritten(line, project);
  if (line.job == Job::Check && line.format == "sarif") writeResult(line, project.read, asSarif(project));
  if (!project.failed && line.job == Job::Explain) writeResult(line, project.read, explanationOf(project, line.format));
  if (isWholeProject) printSummary(project);
  if (line.checksRaces) printSafety(project);
  return project.failed ? 1 : 0;
}

std::string pluginPath() {
  return resolve(std::filesystem::canonical("/proc/self/exe").parent_path() / LOOPWEAVE_PLUGIN);
}

int run(const CommandLine &line) {
  switch (line.job) {
  case Job::Help: print(helpText()); return 0;
  case Job::Version:
    print("loopweave " LOOPWEAVE_VERSION "\nClang " CLANG_VERSION_STRING "\n" +
          llvm::StringRef(isl_version()).trim().str() + "\n");
    return 0;
  case Job::PrintPlugin: print(pluginPath() + "\n"); return 0;
  case Job::Launch: return launch(line.operands, line.options);
  case Job::Lsp: return serve(line.flags, line.options, line.clientProcess);
  case Job::Tune: return tune(line);
  case Job::Suggest: return printSuggestions(line);
  default: return processFiles(line);
  }
}

} // namespace
} // namespace loopweave

/// The entry of the library, which the program calls.
extern "C" __attribute__((visibility("default"))) int loopweaveMain(int count, char **arguments) {
  using namespace loopweave;
  // LLVM also catches the signals that are to be ignored, as under nohup, and a compiler would then inherit the
  // default.
  std::vector<int> ignored;
  for (const int stop : StopSignals)
    if (struct sigaction action{}; sigaction(stop, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      ignored.push_back(stop);
  // LLVM's crash report allocates memory, and would wait for ever on a heap that is corrupt.
  constexpr unsigned SecondsToReport = 8;
  llvm::sys::AddSignalHandler([](void *) { alarm(SecondsToReport); }, nullptr);
  const llvm::InitLLVM crashHandlers(count, arguments);
  for (const int stop : ignored) std::signal(stop, SIG_IGN);
  llvm::setBugReportMsg("Loopweave crashed, which is a bug. Please report it with the source named below.\n");
  llvm::InitializeAllTargetInfos(); // Compile commands name cross compilers by their target.
  try {
    return run(parseCommandLine(count, arguments));
  } catch (const UsageError &error) {
    llvm::errs() << "loopweave: error: " << error.what() << "\nTry 'loopweave --help'.\n";
    return 2;
  } catch (const Refusal &refusal) {
    llvm::errs() << spell(refusal.diagnostic.location) << ": error: " << refusal.what() << "\n";
  } catch (const std::filesystem::filesystem_error &error) {
    llvm::errs() << "loopweave: error: cannot use '" << error.path1().string() << "': " << error.code().message()
                 << "\n";
  } catch (const std::exception &error) {
    llvm::errs() << "loopweave: error: " << error.what() << "\n";
  }
  return 1;
}
