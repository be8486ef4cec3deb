// A hill climb, one region at a time. A neighbour replaces the best schedule only if it also wins in fresh runs of
// both, and a schedule is printed only if it has passed a run under `--verify`.
#include "tool/tune/Tune.h"

#include "analysis/model/Strings.h"
#include "analysis/model/Vocabulary.h"
#include "tool/Files.h"
#include "tool/Settings.h"
#include "tool/Words.h"
#include "tool/tune/Bench.h"
#include "tool/tune/Moves.h"
#include "tool/tune/Trial.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopweave {
namespace {

using namespace std::chrono_literals;

constexpr double Margin = 0.97;   ///< A win by less than this is taken for noise.
constexpr double NearMiss = 1.1;  ///< A candidate this close to the best may be a step towards a better one.
constexpr int StaleAfter = 8;     ///< Losing candidates, after which the best is timed again: machines drift.
constexpr int PatienceFactor = 4; ///< A candidate is stopped after this many times the starting point's build and run.

std::string milliseconds(double seconds) { return llvm::formatv("{0:f3} ms", seconds * 1000); }

class TuningSearch {
public:
  TuningSearch(const CommandLine &line, const Command &command)
      : line(line), path(resolve(line.operands.front())), source(readFile(path)), bench(line, command),
        workshop(bench.asBuilt(command), line.options, source, bench.log()), started(Clock::now()),
        end(started + std::chrono::seconds(line.budget)) {}

  /// Returns false if the file is refused as it stands.
  bool start() {
    std::optional<Trial> trial = workshop.prepareOriginal();
    if (!trial) return false;
    if (trial->pragmas.empty())
      throw Failure("'" + line.operands.front() + "' has no '#pragma' line to start from; add '#pragma weave auto'");
    const Clock::time_point before = Clock::now();
    const std::optional<Timing> timing = bench.run(trial->text, end);
    firstRun = Clock::now() - before;
    if (!timing && !Bench::wasInterrupted())
      throw Failure(Clock::now() > end ? "one run takes longer than the budget"
                                       : "the command fails with the schedule as it stands:\n" + bench.lastOutput());
    if (timing && timing->calls == 0)
      throw Failure(
          "the command ran none of this file's regions. Have it compile {}, which stands for the rewritten file; "
          "or run {exe}; or build with the plugin or the launcher");
    if (timing) {
      callsAreAlike = timing->fastest * 3 >= timing->total / timing->calls;
      shares = timing->bySite;
      trial->seconds = std::min(score(*timing), measure(*trial).value_or(score(*timing)));
      report(*trial, "start");
      canVerify = workshop.verifying(trial->pragmas).has_value();
      if (!canVerify)
        llvm::errs() << "loopweave: --verify refuses this file, so results are not compared; candidates rest on the "
                        "proof and on the command's exit status\n";
    }
    trial->isVerified = true;
    seenCode.insert(trial->code());
    winners.push_back(std::move(*trial));
    return true;
  }

  /// The regions that take longest go first, and each gets time in proportion.
  void search() {
    while (!shares.empty()) {
      const auto longest = std::ranges::max_element(shares, {}, [](const auto &share) { return share.second; });
      double remaining = 0;
      for (const auto &[site, seconds] : shares) remaining += seconds;
      if (remaining <= 0) return;
      const Clock::time_point now = Clock::now();
      regionEnd = now + std::chrono::duration_cast<Clock::duration>((end - now) * (longest->second / remaining));
      focus = longest->first;
      shares.erase(longest);
      climb();
    }
  }

  void finish() {
    while (!best().isVerified && (Bench::wasInterrupted() || !verify(winners.back()))) winners.pop_back();
    // Small wins may each have been luck.
    if (winners.size() > 2 && !Bench::wasInterrupted() &&
        duel(winners.back(), winners.front(), /*isFinal=*/true) == false)
      winners.resize(1);
    llvm::errs() << "loopweave: " << counted(tried, "candidate") << " timed; ";
    if (winners.size() == 1)
      llvm::errs() << "none beat the schedule as it stands\n";
    else
      llvm::errs() << milliseconds(winners.front().seconds) << " before, " << milliseconds(best().seconds)
                   << " after\n";
    for (const CandidateLine &pragma : best().pragmas) {
      const size_t number = llvm::StringRef(source).take_front(pragma.offset).count('\n') + 1;
      if (pragma.calls.empty() && pragma.length == 0) continue;
      const char *verb = pragma.calls.empty() ? "remove" : pragma.length == 0 ? "insert before" : "in place of";
      print(llvm::formatv("// {0} {1}:{2}\n{3}", verb, line.operands.front(), number,
                          pragma.calls.empty() ? "" : pragma.spelling() + "\n"));
    }
    const std::string tuned = withPragmas(source, best().pragmas);
    if (!line.inPlace || tuned == source) return;
    if (readFile(path) != source)
      throw Failure("'" + line.operands.front() + "' changed while it was being tuned, and was left alone");
    writeFiles({{path, tuned}});
  }

private:
  const Trial &best() const { return winners.back(); }

  /// Keeps time for what `finish` has to run.
  bool isOver() const {
    const Clock::duration reserve =
        (best().isVerified ? 0s : lastVerification) + (winners.size() > 2 ? 2 : 0) * firstRun;
    return Bench::wasInterrupted() || Clock::now() > std::min(regionEnd, end - reserve - firstRun);
  }

  Clock::duration patience() const { return PatienceFactor * firstRun + 2s; }

  /// The fastest call shrugs off noise best, but speaks for the others only if they do the same work.
  double score(const Timing &timing) const { return callsAreAlike ? timing.fastest : timing.total / timing.calls; }

  /// After a win the same kind of move is tried first, and then the rest in turn. Once no single move helps, the near
  /// misses are moved again, because sizes often have to change together.
  void climb() {
    const SiteSummary original = winners.front().surveys.at(focus);
    const Candidate written = writtenPragmas(source, original);
    if (written.empty() || isOver()) return;
    others = best().pragmas;
    std::erase_if(others, [&](const CandidateLine &pragma) { return contains(written, pragma); });

    const size_t before = winners.size();
    for (const Candidate &candidate : runnersUp(source, original))
      if (std::optional<Trial> trial = isOver() ? std::nullopt : attempt(merged(others, candidate))) crown(*trial);
    const std::optional<Trial> explicitStart =
        winners.size() > before ? std::nullopt : workshop.prepare(merged(others, spelledOut(source, original)));
    std::vector<Candidate> queue = movesFrom(explicitStart && explicitStart->covers(best()) ? *explicitStart : best());
    if (const std::optional<Candidate> automatic = chosenByAuto(written)) queue.insert(queue.begin(), *automatic);

    size_t next = 0;
    bool isFirstRing = true; // The queue holds the neighbours of the best schedule, not those of a near miss.
    std::vector<Trial> nearMisses;
    for (size_t left = queue.size(); !isOver() && (left > 0 || !nearMisses.empty());) {
      if (left == 0) {
        const auto closest = std::ranges::min_element(nearMisses, {}, &Trial::seconds);
        queue = movesFrom(*closest);
        nearMisses.erase(closest);
        left = queue.size();
        next = 0;
        isFirstRing = false;
        continue;
      }
      std::optional<Trial> trial = attempt(merged(others, queue[next % queue.size()]));
      if (trial && crown(*trial)) {
        queue = movesFrom(best());
        left = queue.size();
        nearMisses.clear();
        isFirstRing = true;
        continue;
      }
      if (trial && isFirstRing && trial->seconds < best().seconds * NearMiss) nearMisses.push_back(std::move(*trial));
      if (trial && ++losses % StaleAfter == 0) winners.back().seconds = measure(best()).value_or(best().seconds);
      next++;
      left--;
    }
  }

  std::vector<Candidate> movesFrom(const Trial &trial) const {
    Candidate own = trial.pragmas;
    std::erase_if(own, [&](const CandidateLine &pragma) { return contains(others, pragma); });
    return neighbours(own, trial.surveys.at(focus));
  }

  /// What `auto` would write in place of a schedule of one line.
  std::optional<Candidate> chosenByAuto(Candidate written) {
    if (written.size() != 1) return {};
    CandidateLine &only = written.front();
    if (std::ranges::any_of(only.calls, [](const DirectiveCall &call) {
          return call.name == "auto" || needsOf(call.name) == Needs::Device;
        }))
      return {};
    std::erase_if(only.calls,
                  [](const DirectiveCall &call) { return !onlyDeclares(call.name) || call.name == "stage"; });
    only.calls.push_back({"auto"});
    const std::optional<Trial> trial = workshop.prepare(written);
    if (!trial || !trial->covers(winners.front())) return {};
    const std::string text = withPragmas(source, written);
    Candidate lines = spelledOut(text, trial->surveys.at(focus));
    for (CandidateLine &pragma : lines) { // Back to offsets in the source.
      if (pragma.offset > only.offset) pragma.offset += static_cast<unsigned>(source.size() - text.size());
      if (pragma.length > 0) pragma.length = only.length;
    }
    return lines;
  }

  std::optional<double> measure(const Trial &trial) {
    const std::optional<Timing> timing = bench.run(trial.text, Clock::now() + patience());
    if (!timing || timing->calls == 0) return {};
    return score(*timing);
  }

  /// Empty if the candidate is refused, is nothing new, crashes or hangs.
  std::optional<Trial> attempt(const Candidate &pragmas) {
    if (!seenSources.insert(withPragmas(source, pragmas)).second) return {};
    std::optional<Trial> trial = workshop.prepare(pragmas);
    if (!trial || !trial->covers(best()) || !seenCode.insert(trial->code()).second) return {};
    const std::optional<double> seconds = measure(*trial);
    if (Bench::wasInterrupted()) return {};
    tried++;
    trial->seconds = seconds.value_or(0);
    report(*trial, seconds ? "" : "dropped: it fails or hangs");
    return seconds ? trial : std::nullopt;
  }

  /// Whether the challenger wins in fresh runs of both, in an order that cancels drift. Empty if a run fails. Before
  /// the final, it must win each of the two pairs.
  std::optional<bool> duel(Trial &challenger, Trial &holder, bool isFinal = false) {
    const std::optional<double> ours = measure(challenger), theirs = measure(holder);
    if (!ours || !theirs) return {};
    challenger.seconds = *ours;
    holder.seconds = *theirs;
    const bool winsFirst = *ours < *theirs * Margin;
    if (winsFirst == isFinal) return winsFirst;
    const std::optional<double> theirsAgain = measure(holder), oursAgain = measure(challenger);
    if (!oursAgain || !theirsAgain) return {};
    challenger.seconds = std::min(*ours, *oursAgain);
    holder.seconds = std::min(*theirs, *theirsAgain);
    return challenger.seconds < holder.seconds * Margin && (isFinal || *oursAgain < *theirsAgain);
  }

  bool crown(Trial &trial) {
    if (trial.seconds > best().seconds * Margin || duel(trial, winners.back()) != true) return false;
    // The original loops may be very slow. Then verification gets a fifth of the time, and the last winner waits for
    // it.
    if (verifying * 5 <= Clock::now() - started && !verify(trial)) return false;
    report(trial, "best so far");
    winners.push_back(trial);
    return true;
  }

  /// A run that has shown no difference when its time is up has passed: the original loops can take very long.
  bool passes(const Trial &trial) {
    const Clock::time_point deadline = Clock::now() + std::max<Clock::duration>((end - started) / 5, patience());
    const std::optional<std::string> text = workshop.verifying(trial.pragmas);
    return text && (bench.run(*text, deadline) || Clock::now() > deadline) &&
           !llvm::StringRef(bench.lastOutput()).contains("loopweave: results differ");
  }

  bool verify(Trial &trial) {
    const Clock::time_point before = Clock::now();
    trial.isVerified = !canVerify || passes(trial);
    lastVerification = Clock::now() - before;
    verifying += lastVerification;
    if (trial.isVerified || Bench::wasInterrupted()) return trial.isVerified;
    report(trial, "dropped: it fails under --verify");
    if (!std::exchange(startWasVerified, true) && !passes(winners.front()) && !Bench::wasInterrupted())
      throw Failure("the schedule as it stands fails under --verify:\n" + bench.lastOutput());
    return false;
  }

  void report(const Trial &trial, const std::string &verdict) const {
    const auto elapsed = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - started).count();
    std::vector<std::string> changed;
    for (const CandidateLine &pragma : trial.pragmas)
      if (!pragma.calls.empty() && (winners.empty() || &trial == &best() || !contains(best().pragmas, pragma)))
        changed.push_back(join(pragma.calls, " ", std::mem_fn(&DirectiveCall::spelling)));
    llvm::errs() << llvm::formatv("[{0,3}/{1} s] {2,12}  {3}{4}\n", elapsed, line.budget,
                                  trial.seconds > 0 ? milliseconds(trial.seconds) : "", join(changed, " | "),
                                  verdict.empty() ? "" : "  <- " + verdict);
  }

  const CommandLine &line;
  std::string path, source;
  Bench bench;
  Workshop workshop;
  Clock::time_point started, end, regionEnd;
  Clock::duration firstRun{}, verifying{}, lastVerification{};
  bool callsAreAlike = false, canVerify = false, startWasVerified = false;
  std::map<size_t, double> shares; ///< The seconds that each site which is still to be tuned took at the start.
  size_t focus = 0;                ///< The site being tuned.
  Candidate others;                ///< The pragmas of the other sites.
  size_t tried = 0, losses = 0;
  std::set<std::string> seenSources, seenCode;
  std::vector<Trial> winners; ///< The starting point, then each that beat the one before.
};

} // namespace

int tune(const CommandLine &line) {
  const Command command = findCommands(line.flags, line.operands).front();
  TuningSearch search(line, command);
  if (!search.start()) return 1;
  search.search();
  search.finish();
  return 0;
}

} // namespace loopweave
