// How long an offloaded Plan takes. A kernel needs its launch, and the longer of the time for its arithmetic on the
// threads that it has and the time for its bytes. The arrays' way to the device and back comes on top.
#pragma once

#include "transforms/cost/Forecast.h"
#include "transforms/cost/Sizes.h"
#include "transforms/lower/Device.h"

namespace loopweave::cost {

/// One call of an offloaded region beside one of its original loops.
class DeviceForecast {
public:
  /// `device` has to outlive it.
  DeviceForecast(const Region &source, const Region &scheduled, const Plan &plan, const DevicePlan &device);

  const LikelySizes &likelySizes() const { return likely; }
  /// Why the original loops are faster at these sizes, or nothing. The device has the benefit of any doubt.
  std::string whyHostWins(const Sizes &sizes) const;
  /// For `explain`: the times at the likely sizes, and what wastes the device.
  std::vector<std::string> describe() const;

private:
  struct Times;
  Times timesAt(const Sizes &sizes) const;

  // In these, a loop that data ends has its likely steps.
  const OriginalLoops original;
  const Region region;
  const Plan plan;
  const DevicePlan &device;
  const LikelySizes likely;
  const CostModel onHost;
};

} // namespace loopweave::cost
