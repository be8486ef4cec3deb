// What the scan needs to know of an offloaded region.
#pragma once

#include "transforms/ir/Stmt.h"
#include "transforms/lower/Device.h"

namespace loopweave::scan {

/// The stretch of an array that goes to the device.
struct DeviceSpan {
  ir::Section elements; ///< Names: the first element that is touched, and how many follow up to the last.
  ir::Expr first = 0;   ///< The offset of that element from cell zero.
  /// What is transferred. For arrays that may overlap, these are bytes, widened at run time to cover the others.
  ir::Section transferred;
};

struct DeviceData {
  DevicePlan plan;
  std::map<int, DeviceSpan> spans = {}; ///< By variable.
  ir::Code enter = {}, leave = {};
  ir::Code pause = {}, resume = {}; ///< Around a statement that `interruptsOffload`.
  std::vector<std::string> remarks = {};
};

} // namespace loopweave::scan
