// A hill climb. A neighbour replaces the best schedule only if it wins twice, the second time in fresh runs of both,
// and a schedule is printed only if it has also passed a run under `--verify`.
#include "tool/tune/Tune.h"

#include "analysis/model/Strings.h"
#include "tool/Files.h"
#include "tool/Settings.h"
#include "tool/Words.h"
#include "tool/tune/Bench.h"
#include "tool/tune/Moves.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopweave {
namespace {

using namespace std::chrono_literals;

constexpr double Margin = 0.97;   ///< A win by less than this is taken for noise.
constexpr int Repeats = 2;        ///< Runs of each side in the second round.
constexpr int PatienceFactor = 4; ///< A candidate is stopped after this many times the starting point's build and run.

struct Trial {
  Candidate pragmas;
  Survey survey;
  std::string text; ///< Rewritten, with the stopwatch.
  double seconds = 0;
  bool isVerified = false;
};

std::string milliseconds(double seconds) { return llvm::formatv("{0:f3} ms", seconds * 1000); }

class Search {
public:
  Search(const CommandLine &line, const Command &command)
      : line(line), command(command), path(resolve(line.operands.front())), source(readFile(path)),
        bench(line, command), started(Clock::now()), end(started + std::chrono::seconds(line.budget)) {}

  /// Returns false if the file is refused as it stands.
  bool start() {
    std::optional<Trial> trial = prepare({}, /*quiet=*/false);
    if (!trial) return false;
    trial->pragmas = writtenPragmas(source, trial->survey);
    if (trial->pragmas.empty())
      throw Failure("'" + line.operands.front() + "' has no '#pragma' line to start from; add '#pragma weave auto'");
    const Clock::time_point before = Clock::now();
    const std::optional<Timing> timing = bench.run(trial->text, end);
    patience = PatienceFactor * (Clock::now() - before) + 2s;
    if (!timing && !isOver()) throw Failure("the command fails with the schedule as it stands:\n" + bench.lastOutput());
    if (!timing && !Bench::wasInterrupted()) throw Failure("one run takes longer than the budget");
    if (timing && timing->calls == 0)
      throw Failure(
          "the command ran none of this file's regions. Have it compile {}, which stands for the rewritten file; "
          "or run {exe}; or build with the plugin or the launcher");
    if (timing) {
      callsAreAlike = timing->fastest * 3 >= timing->total / timing->calls;
      trial->seconds = std::min(score(*timing), measure(*trial, 1).value_or(score(*timing)));
      report(*trial, "start");
    }
    trial->isVerified = true;
    seen.insert(trial->text);
    winners.push_back(std::move(*trial));
    return true;
  }

  void climb() {
    std::optional<Trial> explicitStart = prepare(spelledOut(source, best().survey));
    std::vector<Candidate> queue = neighbours(explicitStart ? explicitStart->pragmas : best().pragmas, best().survey);
    Candidate automatic = best().pragmas;
    for (PragmaLine &pragma : automatic)
      std::erase_if(pragma.calls, [](const Call &call) {
        return !contains(std::array{"assume", "scratch", "reassociate"}, call.name);
      });
    automatic.back().calls.push_back({"auto"});
    if (const std::optional<Trial> chosen = prepare(automatic); chosen && automatic.size() == 1)
      queue.insert(queue.begin(), spelledOutOver(automatic, chosen->survey));

    // After a win the same kind of move is tried first, and then the rest in turn. Once no single move helps, the
    // near misses are moved again, because sizes often have to change together.
    size_t next = 0;
    std::vector<Trial> nearMisses;
    for (size_t left = queue.size(); !isOver() && (left > 0 || !nearMisses.empty());) {
      if (left == 0) {
        const auto closest = std::ranges::min_element(nearMisses, {}, &Trial::seconds);
        queue = neighbours(closest->pragmas, closest->survey);
        nearMisses.erase(closest);
        left = queue.size();
        next = 0;
        isFirstRing = false;
        continue;
      }
      std::optional<Trial> trial = attempt(queue[next % queue.size()]);
      if (trial && crown(*trial)) {
        queue = neighbours(best().pragmas, best().survey);
        left = queue.size();
        nearMisses.clear();
        isFirstRing = true;
        continue;
      }
      if (trial && isFirstRing && trial->seconds < best().seconds * 1.1) nearMisses.push_back(std::move(*trial));
      next++;
      left--;
    }
  }

  void finish() {
    while (!best().isVerified && (Bench::wasInterrupted() || !verify(winners.back()))) winners.pop_back();
    const std::string tuned = withPragmas(source, best().pragmas);
    llvm::errs() << "loopweave: " << counted(tried, "candidate") << " timed; ";
    if (winners.size() == 1)
      llvm::errs() << "none beat the schedule as it stands\n";
    else
      llvm::errs() << milliseconds(winners.front().seconds) << " before, " << milliseconds(best().seconds)
                   << " after\n";
    for (const PragmaLine &pragma : best().pragmas) {
      const size_t number = llvm::StringRef(source).take_front(pragma.offset).count('\n') + 1;
      const char *verb = pragma.calls.empty() ? "remove" : pragma.length == 0 ? "insert before" : "in place of";
      print(llvm::formatv("// {0} {1}:{2}\n{3}", verb, line.operands.front(), number,
                          pragma.calls.empty() ? "" : pragma.spelling() + "\n"));
    }
    if (!line.inPlace || tuned == source) return;
    if (readFile(path) != source)
      throw Failure("'" + line.operands.front() + "' changed while it was being tuned, and was left alone");
    writeFiles({{path, tuned}});
  }

private:
  const Trial &best() const { return winners.back(); }
  bool isOver() const { return Bench::wasInterrupted() || Clock::now() + lastVerification > end; }

  /// The fastest call shrugs off noise best, but speaks for the others only if they do the same work.
  double score(const Timing &timing) const { return callsAreAlike ? timing.fastest : timing.total / timing.calls; }

  /// `spelledOut` for a candidate of one line, with its offsets back in terms of the source.
  Candidate spelledOutOver(const Candidate &oneLine, const Survey &survey) const {
    const std::string text = withPragmas(source, oneLine);
    Candidate lines = spelledOut(text, survey);
    for (PragmaLine &pragma : lines) {
      if (pragma.offset > oneLine.front().offset) pragma.offset += static_cast<unsigned>(source.size() - text.size());
      if (pragma.length > 0) pragma.length = oneLine.front().length;
    }
    return lines;
  }

  std::optional<SourceFile> rewrite(const Candidate &pragmas, const Request &request, bool quiet) const {
    Project project = analyzeProject({command}, {{path, withPragmas(source, pragmas)}}, request, {.quiet = quiet});
    if (project.failed) return {};
    return std::move(project.files.front());
  }

  std::optional<Trial> prepare(const Candidate &pragmas, bool quiet = true) {
    Trial trial{pragmas, {}, {}};
    std::set<unsigned> unscoped;
    const auto survey = [&](const Site &site, const std::string &file) -> std::optional<Site> {
      if (file != path) return {};
      if (!site.hoisted.empty()) unscoped.insert(site.range.begin.offset);
      for (const Region &region : site.regions)
        for (const Pragma &pragma : region.pragmas) llvm::append_range(trial.survey.directives, pragma.directives);
      return {};
    };
    const std::optional<SourceFile> file = rewrite(pragmas, {line.options, /*explain=*/true, survey}, quiet);
    if (!file || (!winners.empty() && file->rewrites.size() != regionCount)) return {};
    regionCount = file->rewrites.size();
    for (const Rewrite &one : file->rewrites) llvm::append_range(trial.survey.explanations, one.explanations);
    trial.text = withStopwatch(*file, unscoped, bench.log());
    return trial;
  }

  std::optional<double> measure(const Trial &trial, int runs) {
    std::optional<double> seconds;
    for (int run = 0; run < runs; run++) {
      const std::optional<Timing> timing = bench.run(trial.text, std::min(end, Clock::now() + patience));
      if (!timing || timing->calls == 0) return {};
      seconds = std::min(seconds.value_or(score(*timing)), score(*timing));
    }
    return seconds;
  }

  /// Empty if the candidate is refused, is nothing new, crashes or hangs.
  std::optional<Trial> attempt(const Candidate &pragmas) {
    if (!seen.insert(withPragmas(source, pragmas)).second) return {};
    std::optional<Trial> trial = prepare(pragmas);
    if (!trial || !seen.insert(trial->text).second) return {};
    const std::optional<double> seconds = measure(*trial, 1);
    if (!seconds && isOver()) return {};
    tried++;
    trial->seconds = seconds.value_or(0);
    report(*trial, seconds ? "" : "dropped: it fails or hangs");
    return seconds ? trial : std::nullopt;
  }

  bool crown(Trial &trial) {
    if (trial.seconds > best().seconds * Margin) return false;
    const std::optional<double> challenger = measure(trial, Repeats), holder = measure(best(), Repeats);
    if (!challenger || !holder) return false;
    winners.back().seconds = std::min(best().seconds, *holder);
    if (*challenger > *holder * Margin || std::min(trial.seconds, *challenger) > best().seconds * Margin) return false;
    trial.seconds = std::min(trial.seconds, *challenger);
    // The original loops may be very slow. Then verification gets a fifth of the time, and the last winner waits for
    // it.
    if (verifying * 5 <= Clock::now() - started && !verify(trial)) return false;
    report(trial, "best so far");
    winners.push_back(trial);
    return true;
  }

  bool verify(Trial &trial) {
    Options options = line.options;
    options.verify = true;
    const Clock::time_point before = Clock::now();
    const std::optional<SourceFile> file = rewrite(trial.pragmas, {options}, /*quiet=*/true);
    trial.isVerified = file && bench.run(applyRewrites(file->name, file->text, file->rewrites),
                                         before + std::max<Clock::duration>(end - started, patience));
    lastVerification = Clock::now() - before;
    verifying += lastVerification;
    if (!trial.isVerified && !Bench::wasInterrupted()) report(trial, "dropped: it fails under --verify");
    return trial.isVerified;
  }

  void report(const Trial &trial, const std::string &verdict) const {
    const auto elapsed = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - started).count();
    std::vector<std::string> changed;
    for (const PragmaLine &pragma : trial.pragmas)
      if (!pragma.calls.empty() && (winners.empty() || !contains(best().pragmas, pragma)))
        changed.push_back(replaceAll(pragma.spelling(), "#pragma weave ", ""));
    llvm::errs() << llvm::formatv("[{0,3}/{1} s] {2,12}  {3}{4}\n", elapsed, line.budget,
                                  trial.seconds > 0 ? milliseconds(trial.seconds) : "", join(changed, " | "),
                                  verdict.empty() ? "" : "  <- " + verdict);
  }

  const CommandLine &line;
  const Command &command;
  std::string path, source;
  Bench bench;
  Clock::time_point started, end;
  Clock::duration patience{}, verifying{}, lastVerification{};
  bool callsAreAlike = false;
  bool isFirstRing = true; ///< The queue holds the neighbours of the best schedule, not those of a near miss.
  size_t regionCount = 0;
  size_t tried = 0;
  std::set<std::string> seen; ///< Sources and rewritten texts.
  std::vector<Trial> winners; ///< The starting point, then each that beat the one before.
};

} // namespace

int tune(const CommandLine &line) {
  const Command command = findCommands(line.flags, line.operands).front();
  Search search(line, command);
  if (!search.start()) return 1;
  search.climb();
  search.finish();
  return 0;
}

} // namespace loopweave
