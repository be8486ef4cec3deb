// The stretch of each array that goes to the device, and the pointers through which kernels reach it.
#pragma once

#include "transforms/guard/Guard.h"
#include "transforms/scan/context/DeviceData.h"

namespace loopweave::guard {

/// Adds to the guard what the spans take for granted.
scan::DeviceData spanArrays(const Region &region, const DevicePlan &plan, const Options &options, Guard &guard,
                            std::set<std::string> &taken);

/// The arrays whose overlaps `spanArrays` can test, though nothing in the model tells how far they reach.
std::set<int> measuredByScouts(const DevicePlan &plan);

} // namespace loopweave::guard
