// How long an offloaded Plan takes. A kernel needs its launch, and the longer of the time for its arithmetic on the
// threads that it has and the time for its bytes. The arrays' way to the device and back comes on top.
#pragma once

#include "transforms/lower/Device.h"

namespace loopweave::cost {

/// For `explain`: what one call is expected to take beside the original loops, and what wastes the device.
std::vector<std::string> deviceForecast(const Region &source, const Region &region, const Plan &plan,
                                        const DevicePlan &device);

} // namespace loopweave::cost
