#include "analysis/dependence/Races.h"

#include "analysis/dependence/Promises.h"

namespace loopweave {
namespace {

/// The parameters with which the first loop around the statement is long and the others repeat, as far as they can.
isl::set longRuns(const Region &region, const Statement &statement) {
  constexpr std::int64_t Long = 4096;
  const isl::set domain = statement.domain.intersect_params(region.assumptions);
  isl::set sizes = domain.params();
  for (int position = 0; position < rank(domain) && !sizes.is_empty(); position++) {
    const isl::set gaps = distances(equalAt(allPairs(domain, domain), 0, position), position).intersect_params(sizes);
    const std::int64_t most = std::min(ceilingOf(gaps, 0).value_or(Long), position == 0 ? Long : 1);
    sizes = gaps.intersect(dimension(1, 0).ge_set(constant(1, most))).params();
  }
  return sizes;
}

bool isSetBeforeRead(const Region &region, int variable) {
  std::optional<isl::map> written; // { [iteration] -> [cell] }
  for (const Statement &statement : region.statements)
    for (const bool isWrite : {false, true})
      for (const Access &access : statement.accesses) {
        if (access.variable != variable || access.isWrite != isWrite || !contains(statement.loops, 0)) continue;
        const isl::map cells = keepIn(access.crossing, 0, iterationRank(region, statement, 0));
        if (isWrite)
          include(written, cells);
        else if (written ? !cells.is_subset(*written) : !cells.is_empty())
          return false;
      }
  return true;
}

class RaceFinder {
public:
  RaceFinder(const Region &region, const std::set<std::string> &unshared) : region(region), unshared(unshared) {
    for (const Statement &statement : region.statements) sizes.push_back(longRuns(region, statement));
  }

  RaceVerdict run() {
    for (int a = 0; a < count(region.statements); a++) {
      const Statement &statement = region.statements[a];
      verdict.mayHaveMore |= hasLastingEffect(statement);
      for (const Access &store : statement.accesses)
        if (store.isWrite && isSharedByThreads(region, store.variable) &&
            !unshared.contains(region.variables[store.variable].name))
          for (int b = 0; b < count(region.statements); b++)
            for (const Access &other : region.statements[b].accesses)
              if (other.variable == store.variable) compare(a, store, b, other);
    }
    return verdict;
  }

private:
  void compare(int a, const Access &store, int b, const Access &other) {
    const Statement &first = region.statements[a], &second = region.statements[b];
    if (!contains(first.loops, 0) || !contains(second.loops, 0) ||
        std::ranges::count(verdict.races, store.variable, &Race::variable) > 0)
      return;
    const isl::map pairs = acrossIterations(region, first, second, 0, store.cells.apply_range(other.cells.reverse()))
                               .intersect_params(region.assumptions);
    if (pairs.is_empty()) return;
    // Two conditions that the model takes for unrelated may exclude each other.
    const bool runTogether = sizes[a].is_subset(sizes[b]) || sizes[b].is_subset(sizes[a]);
    const isl::set both = sizes[a].intersect(sizes[b]);
    if (!store.certain || !other.certain || !first.effects.empty() || !second.effects.empty() || !runTogether ||
        both.is_empty() || !both.is_subset(flatten(pairs).params())) {
      verdict.mayHaveMore = true;
      return;
    }
    const isl::map pair = unflatten(fixSample(flatten(pairs)), rankIn(pairs));
    Note meeting = showInstance(region, b, other, pair.range());
    meeting.message = "and " + meeting.message + ", which may run at the same time";
    const Variable &variable = region.variables[store.variable];
    verdict.races.push_back({store.variable,
                             {store.location,
                              "one iteration of this loop writes " + store.spelling + ", and another " +
                                  (other.isWrite ? "writes it too" : "reads it as " + other.spelling),
                              {showInstance(region, a, store, pair.domain()), meeting}},
                             variable.axes.empty() || isSetBeforeRead(region, store.variable)});
  }

  const Region &region;
  const std::set<std::string> &unshared;
  std::vector<isl::set> sizes; ///< For each statement.
  RaceVerdict verdict;
};

} // namespace

RaceVerdict findRaces(const Region &region, const std::set<std::string> &unshared) {
  if (region.loops.empty() || !region.loops[0].openmp) return {.races = {}, .mayHaveMore = true};
  return RaceFinder(region, unshared).run();
}

} // namespace loopweave
