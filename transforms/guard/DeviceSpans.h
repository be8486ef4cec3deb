// The stretch of each array that goes to the device, and the pointers through which kernels reach it.
#pragma once

#include "transforms/guard/Guard.h"
#include "transforms/scan/context/DeviceData.h"

namespace loopweave::guard {

/// Adds to the guard what the spans take for granted.
scan::DeviceData spanArrays(const Region &region, const DevicePlan &plan, const Options &options, Guard &guard,
                            std::set<std::string> &taken);

} // namespace loopweave::guard
