#include "tool/suggest/Suggest.h"

#include "tool/Files.h"
#include "tool/Settings.h"
#include "tool/Words.h"
#include "tool/suggest/Measured.h"
#include "tool/suggest/Ranking.h"
#include "tool/suggest/Reports.h"

namespace loopweave {
namespace {

std::vector<Command> commandsFor(const CommandLine &line) {
  FlagSource source = line.flags;
  if (line.operands.empty() && source.build.empty())
    source.build = std::filesystem::exists("compile_commands.json") ? "." : "build";
  std::vector<Command> commands = findCommands(source, line.operands);
  for (Command &command : commands) addFlags(command, LenientFlags);
  return commands;
}

/// Keeps nothing of a unit but its suggestions.
Advice survey(const std::vector<Command> &commands, const CommandLine &line, std::set<std::string> &read) {
  SuggestionPool pool;
  std::mutex mutex;
  std::map<std::size_t, std::string> errors;
  forEachCommand(commands, {line.jobs}, [&](std::size_t unit) {
    Request request{line.options, /*explain=*/true};
    request.options.takesAllLoops = true;
    request.searches = [&](const Edit &body, const std::string &names) { return pool.claims(unit, body, names); };
    const Report report = analyze(unitOf(commands[unit]), request);
    pool.add(unit, report.found);
    const std::scoped_lock lock(mutex);
    read.insert(report.read.begin(), report.read.end());
    if (report.failed) errors[unit] = report.printed;
  });
  for (const auto &[unit, printed] : errors) llvm::errs() << printed;
  Advice advice = pool.ranked();
  advice.files = commands.size();
  advice.unparsed = errors.size();
  return advice;
}

/// Returns the number of files.
std::size_t insertPragmas(std::vector<Proposition> suggestions) {
  std::ranges::sort(suggestions, std::greater(), [](const Proposition &each) { return each.opening.anchor.offset; });
  std::map<std::string, std::string> texts;
  for (const Proposition &each : suggestions) {
    const Location &anchor = each.opening.anchor;
    if (!texts.contains(anchor.file)) texts[anchor.file] = readFile(anchor.file);
    std::string &text = texts[anchor.file];
    text.insert(anchor.offset, insertionFor(each, text).text);
  }
  std::vector<Output> outputs;
  for (const auto &[path, text] : texts) outputs.push_back({path, text});
  writeFiles(outputs);
  return outputs.size();
}

std::string reportOf(const Advice &advice, const std::string &format) {
  if (format == "json") return asJson(advice);
  if (format == "sarif") return asSarif(advice);
  return format == "html" ? asHtml(advice) : asText(advice);
}

} // namespace

SuggestResult suggest(const CommandLine &line) {
  const auto start = std::filesystem::file_time_type::clock::now();
  const std::vector<Command> commands = commandsFor(line);
  const std::optional<MeasuredRun> run = line.run.empty() ? std::nullopt : std::optional(measure(line.run));
  SuggestResult result;
  Advice advice = survey(commands, line, result.read);
  if (run) rankByMeasurement(advice, *run);
  if (line.top > 0 && line.top < advice.suggestions.size()) advice.suggestions.resize(line.top);
  result.report = reportOf(advice, line.format);
  result.failed = advice.unparsed > 0;
  result.summary = "loopweave: " + summaryOf(advice) + "\n";
  if (advice.suggestions.empty()) return result;

  if (line.inPlace) {
    for (const Proposition &each : advice.suggestions) {
      const auto changed = std::filesystem::last_write_time(each.opening.anchor.file);
      if (start < changed && changed <= decltype(start)::clock::now())
        throw Failure("'" + each.opening.anchor.file + "' changed while it was being read");
    }
    result.summary += "loopweave: inserted " + counted(advice.suggestions.size(), "pragma") + " in " +
                      counted(insertPragmas(advice.suggestions), "file") +
                      "; build with 'loopweave launch' before the compiler";
  } else {
    result.summary += "loopweave: -i inserts the pragmas; 'loopweave launch --auto' before the compiler needs none";
  }
  result.summary += advice.lacksOpenMP ? ". Add -fopenmp, for threads and lanes\n" : "\n";
  return result;
}

} // namespace loopweave
