// The stretch of each array that goes to the device, and the pointers through which kernels reach it.
#pragma once

#include "transforms/emit/Dialect.h"
#include "transforms/emit/Guard.h"
#include "transforms/lower/Device.h"

namespace loopweave {

struct DeviceSpan {
  std::string pointer, size; ///< Names: the first element that is touched, and how many follow up to the last.
  Expr first;                ///< The offset of that element from cell zero.
  /// What is transferred. For arrays that may overlap, these are bytes, widened at run time to cover the others.
  std::string section, sectionSize;
};

/// What the printer needs to know of an offloaded region.
struct DeviceData {
  DevicePlan plan;
  std::map<int, DeviceSpan> spans = {}; ///< By variable.
  Code enter = {}, leave = {};
  Code pause = {}, resume = {}; ///< Around a statement that `interruptsOffload`.
  std::vector<std::string> remarks = {};
};

/// Names: the address of cell zero, and the offsets of the first and the last element that have been found.
struct ScoutedSpan {
  std::string start, first, last;
};
Code printScouts(Region region, const DevicePlan &device, const std::map<int, ScoutedSpan> &spans,
                 const Options &options, Expressions expressions, const isl::set &known, std::set<std::string> &taken);

/// Adds to the guard what the spans take for granted.
DeviceData spanArrays(const Region &region, const DevicePlan &plan, const Options &options,
                      const Expressions &expressions, Guard &guard, std::set<std::string> &taken);

} // namespace loopweave
