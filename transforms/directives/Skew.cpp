// skew(t, x):   for t   for x   becomes   for t   for x' = x + t,   so that no dependence points backwards in any of
// them.
#include "transforms/directives/Bands.h"

namespace loopweave {

static void skewBand(Step &step, const Band &band) {
  Schedule &schedule = step.schedule;
  const Span span = band.leaves;
  const int first = schedule.counterCount(schedule.leaves[span.first], band.depth);
  std::vector<int> weights;
  for (int level = 0; level < band.loops; level++) {
    const Slope slope = slopeOf(step, band, weights);
    for (int index = span.first; index < span.last; index++) {
      const int counters = rankOut(schedule.leaves[index].counters);
      isl::pw_aff value = dimension(counters, first + level).add(constant(counters, slope.shifts[index - span.first]));
      for (int outer = 0; outer < level; outer++)
        value = value.add(dimension(counters, first + outer).scale(islValue(slope.factors[outer])));
      setCounter(schedule.leaves[index], first + level, value);
    }
    if (slope.cost > 0) schedule.loops[schedule.leaves[span.first].loops[band.depth + level]].tileSize = 0;
    weights.push_back(slope.cost + 1);
  }
}

void applySkew(Step &step) {
  step.defaultToOuterNest(4);
  if (step.directive.arguments.size() < 2) step.refuse("needs at least two loops");
  forEachBand(step, count(step.directive.arguments), [&](const Band &band) { skewBand(step, band); });
}

} // namespace loopweave
