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
    const auto add = [&](const std::string &name, Diagnostic race, bool wantsClause) {
      race.message.insert(0, RaceHeading);
      if (wantsClause && loop.clauses.contains(name)) race.notes.push_back(loop.clauses.at(name));
      if (said.emplace(loop.location.file, loop.location.offset, name).second) all.push_back(std::move(race));
    };
    const RaceVerdict verdict = verdictOn(loop);
    for (const auto &[name, race] : loop.races) add(name, race, true);
    for (const Race &race : verdict.races)
      add(loop.region->variables[race.variable].name, race.diagnostic, race.wantsCopies);
    std::ranges::sort(all.begin() + std::ptrdiff_t(before), all.end(), {},
                      [](const Diagnostic &each) { return std::tie(each.location.offset, each.message); });

    const Location place = physicalLocation(sources, toClang(sources, loop.location));
    LoopSafety &safety = found.parallelLoops[{place.file, place.offset}];
    safety = std::max(safety, all.size() > before   ? LoopSafety::Races
                              : verdict.mayHaveMore ? LoopSafety::Undecided
                                                    : LoopSafety::NoConflict);
  });
  return all;
}

} // namespace loopweave
