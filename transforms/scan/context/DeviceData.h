// What the scan needs to know of an offloaded region.
#pragma once

#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/Stmt.h"
#include "transforms/lower/Device.h"

namespace loopweave::scan {

/// The stretch of an array that goes to the device.
struct DeviceSpan {
  ir::Section elements; ///< Names: the first element that is touched, and how many follow up to the last.
  ir::Expr first = 0;   ///< The offset of that element from cell zero.
  /// What is transferred. For arrays that may overlap, these are bytes, widened at run time to cover the others.
  ir::Section transferred;

  // Rows that lie apart are packed into one block, which holds the box around their cells.
  std::vector<ir::Expr> lows = {}, pitches = {};
  ir::Code pack = {}, unpack = {};

  ir::Expr packedOffset(const std::vector<ir::Expr> &cell) const {
    ir::Expr offset = 0;
    for (int axis = 0; axis < count(cell); axis++) offset = offset + (cell[axis] - lows[axis]) * pitches[axis];
    return offset;
  }
  ir::Code moved(ir::Transfer::Kind how) const {
    using Kind = ir::Transfer::Kind;
    const ir::Code transfer = ir::codeOf(ir::Transfer{how, transferred});
    return how == Kind::CopyIn || how == Kind::ToDevice  ? pack + transfer
           : how == Kind::CopyOut || how == Kind::ToHost ? transfer + unpack
                                                         : transfer;
  }
};

struct DeviceData {
  DevicePlan plan;
  std::map<int, DeviceSpan> spans = {}; ///< By variable.
  ir::Code enter = {}, leave = {};
  ir::Code pause = {}, resume = {}; ///< Around a statement that `interruptsOffload`.
  std::vector<ir::HeapBuffer> packedRows = {};
  std::string exit = {}; ///< The label after the loops, if data may end them.
  std::vector<std::string> remarks = {};
};

} // namespace loopweave::scan
