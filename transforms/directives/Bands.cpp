#include "transforms/directives/Bands.h"
#include <span>

namespace loopweave {
namespace {

constexpr int GreatestFactor = 8;

struct Distance {
  int from = 0, to = 0; ///< Leaves, counted from the band's first.
  isl::set gaps;        ///< `{ [one for each loop of the band] }`
};

/// Where a leaf that lacks a loop of the band runs along it.
enum class Outsider : std::uint8_t {
  AtZero,
  AfterEnd, ///< Just after the loop, if it follows that.
  Adjacent, ///< The same, and otherwise just before it.
};

/// Just past the last iteration of a leaf's loop at `level`, or just before the first, as a function of the counters
/// outside it.
std::optional<isl::pw_aff> endOf(const Schedule &schedule, const Leaf &leaf, int level, bool isUpper) {
  const int position = schedule.counterCount(leaf, level);
  const isl::map values = unflatten(keepDims(leaf.counters.range(), 0, position + 1), position);
  const std::optional<isl::pw_aff> last = isUpper ? greatestOf(values) : leastOf(values);
  const std::vector<isl::pw_aff> bounds = last ? affineBounds(*last, isUpper) : std::vector<isl::pw_aff>();
  return bounds.empty() ? std::nullopt : std::optional(bounds[0].add(constant(position, isUpper ? 1 : -1)));
}

/// Makes the named loops one nest around all the leaves of the first.
Span makeBand(Step &step, int outermost, const std::vector<std::vector<int>> &named, Outsider outsiders) {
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
            outsiders >= (nearest < index ? Outsider::AfterEnd : Outsider::Adjacent)
                ? endOf(schedule, schedule.leaves[nearest], depth + level, nearest < index)
                : std::nullopt;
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
                                                   const std::vector<int> &factors, int sign, int leaves) {
  std::vector<std::int64_t> least;
  for (const Distance &distance : distances) {
    const int band = rank(distance.gaps);
    isl::pw_aff gap = dimension(band, count(factors)).scale(islValue(sign));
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

} // namespace

void forEachBand(Step &step, int loops, const std::function<void(const Band &)> &work) {
  std::vector<std::vector<int>> named;
  for (const Argument &argument : std::span(step.directive.arguments).first(loops)) {
    const std::vector<int> found = step.loopsNamed(argument);
    if (contains(named, found)) step.refuse("names '" + argument.text + "' twice");
    for (const int loop : found) step.needOneCounter(loop);
    named.push_back(found);
  }
  settleOrigins(step.schedule, step.statements());
  for (const int outermost : named[0]) {
    const Schedule before = step.schedule;
    for (const Outsider outsiders : {Outsider::AtZero, Outsider::AfterEnd, Outsider::Adjacent}) {
      try {
        work({makeBand(step, outermost, named, outsiders), before.depthOf(outermost), loops});
        break;
      } catch (const Refusal &) {
        if (outsiders == Outsider::Adjacent) throw;
        step.schedule = before;
      }
    }
  }
}

Slope slopeOf(const Step &step, const Band &band, const std::vector<int> &weights, bool isMirrored) {
  const Schedule &schedule = step.schedule;
  const Span span = band.leaves;
  const int first = schedule.counterCount(schedule.leaves[span.first], band.depth), level = count(weights);
  std::vector<Distance> distances;
  for (int a = span.first; a < span.last; a++)
    for (int b = span.first; b < span.last; b++)
      if (const isl::map pairs = dependencesWithin(step.flow, schedule, a, b, band.depth).counters; !pairs.is_empty())
        distances.push_back(
            {a - span.first, b - span.first, keepIn(keepOut(pairs, first, band.loops), first, band.loops).deltas()});
  for (const auto &[cost, factors] : choices(weights))
    if (const auto shifts = shiftsFor(distances, factors, isMirrored ? -1 : 1, span.last - span.first))
      return {factors, *shifts, cost};
  step.refuse("finds no skew of '" + step.directive.arguments[level].text + "' that lets these loops be tiled together",
              {{step.directive.location,
                "a dependence reaches arbitrarily far " + std::string(isMirrored ? "ahead" : "back") + " along it"}});
}

} // namespace loopweave
