#include "tool/RaceCheck.h"

#include "analysis/dependence/Races.h"
#include "tool/Sources.h"

#include <clang/Sema/Sema.h>

namespace loopweave {

static RaceVerdict verdictOn(const ParallelLoop &loop) try {
  if (loop.region) return findRaces(*loop.region, loop.unshared);
  return {.races = {}, .mayHaveMore = true};
} catch (const isl::exception &) {
  if (!islBudgetSpent()) throw;
  return {.races = {}, .mayHaveMore = true};
}

std::vector<Diagnostic> checkRaces(Frontend &frontend, clang::Sema &sema, Discoveries &found) {
  clang::SourceManager &sources = sema.getSourceManager();
  std::vector<Diagnostic> all;
  std::set<std::tuple<std::string, unsigned, std::string>> said; // Instantiations have the same races.
  frontend.forEachParallelLoop(sema, [&](const ParallelLoop &loop) {
    const std::size_t before = all.size();
    const RaceVerdict verdict = verdictOn(loop);
    // The model names the very elements, and the simulated run knows more of scalars and of sizes.
    std::map<std::string, Diagnostic> races = loop.races;
    for (const Race &race : verdict.races) {
      const std::string &name = loop.region->variables[race.variable].name;
      const auto isSame = [&](const auto &other) {
        return other.second.location.offset == race.diagnostic.location.offset && !loop.scalars.contains(other.first);
      };
      if (std::erase_if(races, isSame) == 0 && (loop.mayBeShort || !loop.races.empty())) continue;
      races[name] = race.diagnostic;
      if (race.wantsCopies && loop.clauses.contains(name)) races[name].notes.push_back(loop.clauses.at(name));
    }
    for (auto &[name, race] : races) {
      race.message.insert(0, RaceHeading);
      if (said.emplace(race.location.file, race.location.offset, name).second) all.push_back(race);
    }
    std::ranges::sort(all.begin() + std::ptrdiff_t(before), all.end(), {},
                      [](const Diagnostic &each) { return std::tie(each.location.offset, each.message); });

    if (!loop.isLoop) return;
    const Location place = physicalLocation(sources, toClang(sources, loop.location));
    LoopSafety &safety = found.parallelLoops[{place.file, place.offset}];
    safety = std::max(safety, !races.empty()                                  ? LoopSafety::Races
                              : verdict.mayHaveMore || !verdict.races.empty() ? LoopSafety::Undecided
                                                                              : LoopSafety::NoConflict);
  });
  return all;
}

} // namespace loopweave
