#include "tool/Project.h"

#include "tool/Files.h"
#include "tool/OutputOptions.h"
#include "tool/Scan.h"
#include "tool/Settings.h"
#include "tool/Unasked.h"
#include "tool/Words.h"

#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/ThreadPool.h>

#include <mutex>

namespace loopweave {
namespace {

namespace fs = std::filesystem;
using Database = clang::tooling::CompilationDatabase;

Command commandWith(const std::vector<std::string> &flags, const std::string &file) {
  const bool isC = std::ranges::any_of(
      flags, [](llvm::StringRef flag) { return flag.starts_with("-std=") && !flag.contains("++"); });
  std::vector<std::string> line{"clang"};
  if (file.ends_with(".ixx")) line.emplace_back("-xc++-module");
  if (!hasSourceExtension(file) && !file.ends_with(".cu")) line.emplace_back(isC ? "-xc-header" : "-xc++-header");
  line.insert(line.end(), flags.begin(), flags.end());
  line.push_back(file.starts_with('-') ? "./" + file : file);
  return {fs::current_path().string(), file, line, ""};
}

/// Two units may know one header by different names.
bool agree(const Rewrite &a, const Rewrite &b) {
  return a.replacement.length == b.replacement.length &&
         replaceAll(a.replacement.text, a.presumedFile, "") == replaceAll(b.replacement.text, b.presumedFile, "");
}

/// A rewrite that no pragma asks for stays only if each unit that reads its file has made the same.
void dropUnaskedDisputes(std::vector<Report> &reports) {
  for (Report &report : reports)
    dropUnasked(report.files, [&](const SourceFile &file, const Rewrite &rewrite) {
      const auto isSame = [&](const Rewrite &other) {
        return other.replacement.begin.offset == rewrite.replacement.begin.offset && agree(other, rewrite);
      };
      return llvm::any_of(reports, [&](const Report &other) {
        if (&other == &report || !other.read.contains(file.path)) return false;
        const auto theirs = std::ranges::find(other.files, file.path, &SourceFile::path);
        return theirs == other.files.end() || llvm::none_of(theirs->rewrites, isSame);
      });
    });
}

using SiteKey = std::pair<std::string, unsigned>; ///< A file's path, and an offset.

/// Gathers the files of all reports into one list. Returns the sites on which two of them disagree.
std::map<SiteKey, Location> gather(const std::vector<Report> &reports, std::vector<SourceFile> &files) {
  std::map<SiteKey, Location> disputed;
  std::map<std::string, size_t> positions;
  files.clear();
  for (const Report &report : reports)
    for (const SourceFile &file : report.files) {
      auto [position, isNew] = positions.try_emplace(file.path, files.size());
      if (isNew) files.push_back({file.name, file.path, file.text});
      SourceFile &merged = files[position->second];
      for (Rewrite rewrite : file.rewrites) {
        const Edit &edit = rewrite.replacement;
        auto other = std::ranges::find_if(merged.rewrites,
                                          [&](const Rewrite &taken) { return overlap(taken.replacement, edit); });
        if (other == merged.rewrites.end()) {
          rewrite.renameFile(merged.name);
          merged.rewrites.push_back(std::move(rewrite));
        } else if (!agree(*other, rewrite)) {
          disputed.try_emplace({file.path, edit.begin.offset}, edit.begin);
        }
      }
    }
  return disputed;
}

/// Each unit sees only its own instantiations of a template in a header. Analyzes the units again, all on this thread
/// so that their regions can be pooled: once to collect them, and once to rewrite with each unit's own and all the
/// others.
void poolInstantiations(const std::vector<Command> &commands, std::vector<Report> &reports,
                        const std::map<SiteKey, Location> &disputed, Request request,
                        const std::function<Report(const Command &, const Request &)> &work) {
  std::map<SiteKey, std::map<std::string, Region>> pools;
  request.intercept = [&](const Site &site, const std::string &path) -> std::optional<Site> {
    const SiteKey key{path, site.range.begin.offset};
    if (!disputed.contains(key) || (!site.regions.empty() && site.regions.front().selector.empty())) return {};
    std::map<std::string, Region> &pool = pools[key];
    for (const Region &region : site.regions) pool.insert_or_assign(region.selector, region);
    Site pooled = site;
    pooled.regions.clear();
    for (const auto &[selector, region] : pool) pooled.regions.push_back(region);
    return pooled;
  };
  for (int pass = 0; pass < 2; pass++)
    for (size_t i = 0; i < commands.size(); i++)
      if (std::ranges::any_of(disputed, [&](const auto &site) {
            return std::ranges::count(reports[i].files, site.first.first, &SourceFile::path) > 0;
          }))
        reports[i] = work(commands[i], request);
}

Report disagreement(const SiteKey &key, Location place) {
  const std::string text = "these loops differ between the files that include them, so no one rewrite serves all; make "
                           "them a template, or rewrite at compile time with the plugin or the launcher";
  place.file = key.first;
  return {.failed = true, .messages = {{{place, text}}}, .printed = spell(place) + ": error: " + text + "\n"};
}

} // namespace

void forEachCommand(const std::vector<Command> &commands, const Pace &pace,
                    const std::function<void(std::size_t)> &work) {
  const auto read = [&](std::size_t index) {
    const llvm::PrettyStackTraceFormat onCrash("reading %s", commands[index].Filename.c_str());
    work(index);
  };
  if (commands.size() == 1) return read(0);
  const bool showProgress = !pace.quiet && llvm::sys::Process::StandardErrIsDisplayed();
  std::mutex terminal;
  int done = 0;
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(pace.jobs));
  std::vector<std::shared_future<void>> results;
  for (size_t i = 0; i < commands.size(); i++)
    results.push_back(pool.async([&, i] {
      read(i);
      const std::scoped_lock lock(terminal);
      if (showProgress) llvm::errs() << "\r\033[K[" << ++done << "/" << commands.size() << "] " << commands[i].Filename;
    }));
  pool.wait();
  if (showProgress) llvm::errs() << "\r\033[K";
  for (const auto &result : results) result.get();
}

void addFlags(Command &command, const std::vector<std::string> &flags) {
  command.CommandLine.insert(std::ranges::find(command.CommandLine, "--"), flags.begin(), flags.end());
}

std::vector<Command> findCommands(const FlagSource &source, const std::vector<std::string> &files) {
  std::string problem;
  std::unique_ptr<Database> given;
  if (!source.build.empty()) {
    const fs::path build =
        fs::is_regular_file(source.build) ? resolve(source.build).parent_path() : resolve(source.build);
    given = Database::loadFromDirectory(build.string(), problem);
    if (!given && !fs::exists(build / "compile_commands.json"))
      throw Failure("cannot load compile_commands.json from '" + source.build +
                    "', which has none; CMake writes it under -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    if (!given) throw Failure("cannot load compile_commands.json from '" + source.build + "':\n" + problem);
  }

  std::vector<Command> commands;
  if (files.empty()) {
    if (!given) throw UsageError("no input files");
    for (Command &command : given->getAllCompileCommands())
      if (hasSourceExtension(command.Filename)) commands.push_back(std::move(command));
    if (commands.empty()) throw Failure("the compile commands in '" + source.build + "' have no C or C++ file");
  }
  for (const std::string &file : files) {
    const std::string path = fs::absolute(file).lexically_normal();
    std::unique_ptr<Database> found;
    if (!given && !source.flags) found = Database::autoDetectFromSource(path, problem);
    const Database *database = given ? given.get() : found.get();
    std::vector<Command> own = database ? database->getCompileCommands(path) : std::vector<Command>{};
    // A database that was only stumbled on says nothing of a source that it does not list, not even its language.
    if (found && hasSourceExtension(file) && !own.empty() && !own.front().Heuristic.empty()) own.clear();
    if (own.empty())
      own.push_back(
          commandWith(given ? std::vector<std::string>{} : source.flags.value_or(std::vector<std::string>{}), file));
    commands.insert(commands.end(), own.begin(), own.end());
  }
  if (given && source.flags)
    for (Command &command : commands) addFlags(command, *source.flags);
  for (Command &command : commands) command.CommandLine = OutputOptions(command.CommandLine).rest;
  return commands;
}

Project analyzeProject(const std::vector<Command> &commands, const std::map<std::string, std::string> &unsaved,
                       const Request &request, const Pace &pace) {
  Project project;
  Scanner scanner;
  std::vector<Command> toParse;
  std::set<std::string> skipped;
  std::set<fs::path> reached;
  for (const Command &command : commands) {
    const std::string path = resolve(fs::path(command.Directory) / command.Filename);
    project.inputs.insert(path);
    Scanner::Result scanned{.mayHavePragmas = true, .files = {}};
    if (pace.skipWithoutPragmas && fs::exists(path))
      scanned = scanner.scan(command.Directory, expandResponseFiles(command.CommandLine, command.Directory),
                             {command.Filename});
    if (scanned.mayHavePragmas) {
      toParse.push_back(command);
    } else {
      skipped.insert(path);
      reached.merge(scanned.files);
    }
  }
  for (const fs::path &file : reached) project.read.insert(resolve(file));
  project.parsed = static_cast<int>(toParse.size());

  const auto work = [&](const Command &command, const Request &asked) {
    Unit unit = unitOf(command);
    unit.unsaved = unsaved;
    return analyze(unit, asked);
  };
  std::vector<Report> reports(toParse.size());
  forEachCommand(toParse, pace, [&](std::size_t index) { reports[index] = work(toParse[index], request); });
  dropUnaskedDisputes(reports);
  for (const std::string &path : skipped) reports.push_back({.files = {{path, path, readFile(path)}}});

  if (auto disputed = gather(reports, project.files); !disputed.empty()) {
    poolInstantiations(toParse, reports, disputed, request, work);
    dropUnaskedDisputes(reports);
    for (const auto &[key, place] : gather(reports, project.files)) reports.push_back(disagreement(key, place));
  }

  project.read.insert(project.inputs.begin(), project.inputs.end());
  for (const SourceFile &file : project.files) project.read.insert(file.path);

  std::set<std::tuple<std::string, unsigned, std::string>> said;
  for (const auto &[number, report] : llvm::enumerate(reports)) {
    project.failed |= report.failed;
    project.read.insert(report.read.begin(), report.read.end());
    bool isNews = false;
    for (const Message &message : report.messages) {
      const Diagnostic &diagnostic = message.diagnostic;
      if (!said.emplace(diagnostic.location.file, diagnostic.location.offset, diagnostic.message).second) continue;
      Location &place = project.messages.emplace_back(message).diagnostic.location;
      if (place.line == 0 && number < toParse.size())
        place.file = fs::path(toParse[number].Directory) / toParse[number].Filename;
      isNews = true;
    }
    if (isNews) project.printed += report.printed;
    for (const auto &[place, safety] : report.found.parallelLoops)
      project.parallelLoops[place] = std::max(project.parallelLoops[place], safety);
  }
  if (!pace.quiet) llvm::errs() << project.printed;
  for (const auto &[command, report] : llvm::zip(toParse, reports))
    for (const std::string &path : report.read)
      project.untakenIncludes[path].merge(scanner.includesOfUnreadPragmas(
          command.Directory, expandResponseFiles(command.CommandLine, command.Directory), path, project.read));
  return project;
}

} // namespace loopweave
