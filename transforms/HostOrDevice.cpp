#include "transforms/HostOrDevice.h"

#include "transforms/autoschedule/Recipe.h"
#include "transforms/cost/Device.h"
#include "transforms/schedule/Boxes.h"

namespace loopweave {

DeviceVerdict weighDevice(const Region &source, Solution &solution) {
  constexpr double Largest = 4; // Of the likely extents.
  const Region &region = *solution.region;
  const cost::DeviceForecast forecast(source, region, solution.plan, solution.device.value());
  const cost::LikelySizes &likely = forecast.likelySizes();
  if (std::string reason = forecast.whyHostWins(likely.at(Largest)); !reason.empty()) return {std::move(reason)};

  const auto boxes = boxesOf(region, interval(0, count(region.statements)), 0);
  const std::optional<double> scale =
      cost::leastGainingScale([&](double each) { return forecast.whyHostWins(likely.at(each)).empty(); }, Largest);
  if (!scale) return {};
  const std::int64_t least = autoschedule::roundedCount(cost::iterationsOf(boxes, likely.at(*scale)));
  Applied last = solution.history.back();
  last.directive = autoschedule::directiveAt(last.directive.location, "threshold", {}, {least});
  last.schedule.threshold = {boxes, least};
  solution.history.push_back(last);
  return {.threshold = last.directive};
}

} // namespace loopweave
