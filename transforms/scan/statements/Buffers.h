// Declares buffers. Small constant ones go on the stack; the others are allocated once a thread.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// Builds `inside` with those buffers declared.
ir::Code withBuffers(const std::vector<int> &buffers, const Context &at, const Inside &inside);
/// The buffers on the heap that the threads of a loop, or the region for -1, allocate once.
std::vector<int> heapBuffersOf(int loop, const Context &at);
/// The parameters for which anything touches a buffer. For the others it has no memory.
isl::set whenUsed(int buffer, const Context &at);
/// Of its elements.
std::string typeOf(const Buffer &buffer, const Context &at);

ir::Expr subscripted(const View &view, const std::vector<ir::Expr> &indices);

} // namespace loopweave::scan
