// skew(t, x):   for t   for x   becomes   for t   for x' = x + t,   so that no dependence points backwards in any of
// them.
#include "transforms/directives/Step.h"

namespace loopweave {
namespace {

constexpr int GreatestFactor = 8;

struct Distance {
  int from = 0, to = 0; ///< Leaves, counted from the band's first.
  isl::set gaps;        ///< `{ [one for each loop of the band] }`
};

/// Just past the last iteration of a leaf's loop at `level`, as a function of the counters outside it.
std::optional<isl::pw_aff> endOf(const Schedule &schedule, const Leaf &leaf, int level) {
  const int position = schedule.counterCount(leaf, level);
  const std::optional<isl::pw_aff> last =
      greatestOf(unflatten(keepDims(leaf.counters.range(), 0, position + 1), position));
  const std::vector<isl::pw_aff> bounds = last ? affineBounds(*last, true) : std::vector<isl::pw_aff>();
  return bounds.empty() ? std::nullopt : std::optional(bounds[0].add(constant(position, 1)));
}

/// Makes the named loops one nest around all the leaves of the first. A leaf that lacks one runs at its start or, if
/// `atEnds`, just after the loop that it follows.
Span makeBand(Step &step, int outermost, const std::vector<std::vector<int>> &named, bool atEnds) {
  Schedule &schedule = step.schedule;
  const Span span = schedule.leavesOf(outermost);
  const int depth = schedule.depthOf(outermost);
  const std::vector<Leaf> source = schedule.leaves;
  for (int level = 1; level < count(named); level++) {
    int shared = -1;
    std::vector<int> owners;
    for (int leaf = span.first; leaf < span.last; leaf++)
      for (const int loop : named[level])
        if (contains(schedule.leaves[leaf].loops, loop)) shared = loop, owners.push_back(leaf);
    if (shared < 0) step.refuse("needs loops that lie inside each other");
    for (int index = span.first; index < span.last; index++) {
      Leaf &leaf = schedule.leaves[index];
      const auto own = std::ranges::find_first_of(leaf.loops, named[level]);
      if (own == leaf.loops.end()) {
        const int nearest = std::ranges::max(owners, {}, [&](int other) {
          return std::tuple(commonDepth(source[other].loops, source[index].loops), other < index,
                            -std::abs(other - index));
        });
        const std::optional<isl::pw_aff> end =
            atEnds && nearest < index ? endOf(schedule, schedule.leaves[nearest], depth + level) : std::nullopt;
        insertLoop(schedule, leaf, depth + level, shared, extend(end.value_or(constant(0, 0)), rankOut(leaf.counters)));
      } else if (own - leaf.loops.begin() == depth + level) {
        *own = shared;
      } else {
        step.refuse("needs loops that lie directly inside each other, outermost first");
      }
    }
  }
  schedule.separateRuns();
  return span;
}

/// The least shifts with which `factors` leaves no gap negative, if there are any.
std::optional<std::vector<std::int64_t>> shiftsFor(const std::vector<Distance> &distances,
                                                   const std::vector<int> &factors, int leaves) {
  std::vector<std::int64_t> least;
  for (const Distance &distance : distances) {
    const int band = rank(distance.gaps);
    isl::pw_aff gap = dimension(band, count(factors));
    for (int level = 0; level < count(factors); level++)
      gap = gap.add(dimension(band, level).scale(islValue(factors[level])));
    const isl::val value = distance.gaps.min_val(gap.as_aff());
    if (!value.is_int()) return std::nullopt;
    least.push_back(value.num_si());
  }
  std::vector<std::int64_t> shifts(leaves);
  for (int round = 0; round <= leaves; round++) {
    bool changed = false;
    for (int index = 0; index < count(distances); index++) {
      const std::int64_t needed = shifts[distances[index].from] - least[index];
      changed |= needed > shifts[distances[index].to];
      shifts[distances[index].to] = std::max(shifts[distances[index].to], needed);
    }
    if (!changed) return shifts;
  }
  return std::nullopt;
}

/// All choices of factors, by how much they skew in all; `weights` is that figure for the loops before.
std::vector<std::pair<int, std::vector<int>>> choices(const std::vector<int> &weights) {
  std::vector<std::pair<int, std::vector<int>>> all{{0, {}}};
  const int greatest = weights.size() > 3 ? 2 : GreatestFactor;
  for (const int weight : weights)
    for (const auto &[cost, factors] : std::exchange(all, {}))
      for (int factor = 0; factor <= greatest; factor++) {
        all.emplace_back(cost + factor * weight, factors);
        all.back().second.push_back(factor);
      }
  std::ranges::sort(
      all, [](const auto &a, const auto &b) { return std::tie(a.first, b.second) < std::tie(b.first, a.second); });
  return all;
}

void skewBand(Step &step, Span span, int depth, int band) {
  Schedule &schedule = step.schedule;
  const int first = schedule.counterCount(schedule.leaves[span.first], depth);
  std::vector<int> weights;
  for (int level = 0; level < band; level++) {
    std::vector<Distance> distances;
    for (int a = span.first; a < span.last; a++)
      for (int b = span.first; b < span.last; b++) {
        const isl::map pairs = dependencesWithin(step.flow, schedule, a, b, depth).counters;
        if (!pairs.is_empty())
          distances.push_back(
              {a - span.first, b - span.first, keepIn(keepOut(pairs, first, band), first, band).deltas()});
      }
    bool found = false;
    for (const auto &[cost, factors] : choices(weights)) {
      const auto shifts = shiftsFor(distances, factors, span.last - span.first);
      if (!shifts) continue;
      for (int index = span.first; index < span.last; index++) {
        const int counters = rankOut(schedule.leaves[index].counters);
        isl::pw_aff value = dimension(counters, first + level).add(constant(counters, (*shifts)[index - span.first]));
        for (int outer = 0; outer < level; outer++)
          value = value.add(dimension(counters, first + outer).scale(islValue(factors[outer])));
        setCounter(schedule.leaves[index], first + level, value);
      }
      if (cost > 0) schedule.loops[schedule.leaves[span.first].loops[depth + level]].tileSize = 0;
      weights.push_back(cost + 1);
      found = true;
      break;
    }
    if (!found)
      step.refuse("finds no skew of '" + step.directive.arguments[level].text +
                      "' that lets these loops be tiled together",
                  {{step.directive.location, "a dependence reaches arbitrarily far back along it"}});
  }
}

} // namespace

void applySkew(Step &step) {
  step.defaultToOuterNest(4);
  if (step.directive.arguments.size() < 2) step.refuse("needs at least two loops");
  std::vector<std::vector<int>> named;
  for (const Argument &argument : step.directive.arguments) {
    const std::vector<int> loops = step.loopsNamed(argument);
    if (contains(named, loops)) step.refuse("names '" + argument.text + "' twice");
    for (const int loop : loops) step.needOneCounter(loop);
    named.push_back(loops);
  }
  settleOrigins(step.schedule, step.statements());
  for (const int outermost : named[0]) {
    const Schedule before = step.schedule;
    const int depth = before.depthOf(outermost);
    try {
      skewBand(step, makeBand(step, outermost, named, false), depth, count(named));
    } catch (const Refusal &) {
      step.schedule = before;
      skewBand(step, makeBand(step, outermost, named, true), depth, count(named));
    }
  }
}

} // namespace loopweave
