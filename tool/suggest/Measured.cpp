#include "tool/suggest/Measured.h"

#include "tool/Settings.h"
#include "tool/launch/Process.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <fstream>

namespace loopweave {
namespace {

/// A region with less of the program's time than this is not worth a second run, nor a gain of less worth a pragma.
constexpr double Noticeable = 0.002;

/// The sums of the lines in the log; see transforms/guard/Measure.h.
struct Turns {
  std::array<double, 2> calls = {}, seconds = {};
  double passes = 0, failures = 0;
  std::string failure;

  /// If all calls had gone to that side. One that has had no turn is taken to be like the other.
  double whole(int side) const {
    if (calls[side] == 0) side = 1 - side;
    return seconds[side] / calls[side] * (calls[0] + calls[1]);
  }
};

std::map<std::string, Turns> readLog(const std::string &path) {
  constexpr double Nanosecond = 1e-9;
  std::map<std::string, Turns> regions;
  std::ifstream log(path);
  for (Turns line;
       log >> line.calls[0] >> line.seconds[0] >> line.calls[1] >> line.seconds[1] >> line.passes >> line.failures;) {
    std::string place;
    std::getline(std::getline(log.ignore(), place, '\t'), line.failure);
    if (line.calls[0] + line.calls[1] == 0) continue;
    Turns &sum = regions[place];
    for (const int side : {0, 1})
      sum.calls[side] += line.calls[side], sum.seconds[side] += line.seconds[side] * Nanosecond;
    sum.passes += line.passes, sum.failures += line.failures;
    if (!line.failure.empty()) sum.failure = line.failure;
  }
  return regions;
}

/// Returns the seconds that it took. What it prints goes to standard error, apart from the report.
double runOnce(const std::string &command, const std::string &log, bool swapsTurns) {
  std::vector<std::string> words{"env", "LOOPWEAVE_MEASURE_LOG=" + log, "sh", "-c", "exec >&2; " + command};
  if (swapsTurns) words.insert(words.begin() + 1, "LOOPWEAVE_MEASURE_SWAP=1");
  const auto start = std::chrono::steady_clock::now();
  if (const int status = run(words); status != 0)
    throw Failure("'" + command + "' exited with status " + std::to_string(status));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

MeasuredRun measure(const std::string &command) {
  constexpr double EnoughCalls = 16;
  const HeldSignals signals; // Until the log is gone.
  llvm::SmallString<128> path;
  if (llvm::sys::fs::createTemporaryFile("loopweave", "log", path)) throw Failure("cannot create a temporary file");
  const llvm::FileRemover remover(path);
  const std::string log = path.str().str();

  double elapsed = runOnce(command, log, false), runs = 1;
  std::map<std::string, Turns> regions = readLog(log);
  if (regions.empty())
    throw Failure("'" + command +
                  "' ran no region that is measured; build the program with 'loopweave launch --measure' "
                  "before the compiler");
  if (std::ranges::any_of(regions, [&](const auto &entry) {
        const Turns &turns = entry.second;
        return turns.calls[0] + turns.calls[1] < EnoughCalls && turns.whole(0) >= Noticeable * elapsed;
      })) {
    llvm::errs() << "loopweave: some loops ran too seldom to time both ways; running the program once more\n";
    elapsed += runOnce(command, log, true), runs++;
    regions = readLog(log);
  }

  MeasuredRun result{{}, elapsed / runs};
  for (const auto &[place, turns] : regions) {
    result.regions[place] = {(turns.calls[0] + turns.calls[1]) / runs,
                             turns.whole(0) / runs,
                             turns.whole(1) / runs,
                             0,
                             turns.passes,
                             turns.failures,
                             turns.failure};
    result.seconds += (turns.whole(0) - turns.seconds[0] - turns.seconds[1]) / runs;
  }
  // Calls on several of the program's own threads may add up to more than it took.
  for (const auto &[place, region] : result.regions) result.seconds = std::max(result.seconds, region.original);
  for (auto &[place, region] : result.regions) region.share = region.original / result.seconds;
  return result;
}

void rankByMeasurement(Advice &advice, const MeasuredRun &run) {
  constexpr double BeyondNoise = 1.05;
  advice.seconds = run.seconds;
  for (Proposition &each : std::exchange(advice.suggestions, {})) {
    const auto found = run.regions.find(each.place());
    if (found == run.regions.end()) {
      advice.idle++;
      continue;
    }
    const Measurement &measured = each.measured.emplace(found->second);
    const bool gains =
        measured.passes > 0 && measured.gain() >= BeyondNoise && measured.saved() >= Noticeable * run.seconds;
    (gains ? advice.suggestions : advice.dropped).push_back(std::move(each));
  }
  rankBy(advice.suggestions, [](const Proposition &each) { return each.measured.value().saved(); });
  rankBy(advice.dropped, [](const Proposition &each) { return each.measured.value().share; });
}

} // namespace loopweave
