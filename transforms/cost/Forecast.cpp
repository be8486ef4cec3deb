#include "transforms/cost/Forecast.h"

#include "transforms/cost/Machine.h"
#include "transforms/cost/Sizes.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave::cost {

static std::string reasonForGain(const Estimate &before, const Estimate &after) {
  constexpr double Marked = 1.3, Share = 0.2;
  const auto shrinks = [](double from, double to) { return from > Marked * to; };
  std::vector<std::string> reasons;
  if (shrinks(before.allocated, after.allocated)) reasons.emplace_back("smaller temporaries");
  if (shrinks(before.bytes, after.bytes))
    reasons.emplace_back("less traffic to memory");
  else if (shrinks(before.cacheCycles, after.cacheCycles) && before.cacheCycles > Share * before.cycles.oneCore)
    reasons.emplace_back("better use of the caches");
  if (shrinks(before.work, after.work))
    reasons.emplace_back(shrinks(before.scalarWork / before.work, after.scalarWork / after.work) ? "vector lanes"
                         : before.waitingWork > Share * before.work ? "chains of operations side by side"
                                                                    : "values kept in registers");
  if (shrinks(after.cycles.oneCore / after.cycles.usual, before.cycles.oneCore / before.cycles.usual))
    reasons.emplace_back("threads");
  return reasons.empty() ? "little changes" : join(reasons, ", ");
}

static Explanation::Forecast::Side sideOf(const Estimate &estimate) {
  return {estimate.cycles.usual / machine::Hertz, estimate.cycles.oneCore / machine::Hertz, estimate.bytes,
          estimate.span > 0 ? estimate.work / estimate.span : 1};
}

static Region merged(Region region) {
  applyDeclarations(region);
  mergeStatements(region);
  return region;
}

static Plan asWritten(const Region &region) {
  Plan plan;
  static_cast<LoopTree &>(plan) = sourceSchedule(region);
  return plan;
}

OriginalLoops::OriginalLoops(const Region &source)
    : region(merged(source)), plan(asWritten(region)), model(region, plan) {}

Explanation::Forecast forecast(const Region &source, const CostModel *scheduled) {
  const Sizes sizes = LikelySizes(source).at();
  const Estimate before = OriginalLoops(source).model.at(sizes), after = scheduled ? scheduled->at(sizes) : before;
  return {sideOf(before), sideOf(after), machine::UsualCores, describe(source, sizes), reasonForGain(before, after)};
}

} // namespace loopweave::cost
