// Starts kernels, and decides which side runs what lies outside the device loops.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// Puts the launch before the code of the kernel at hand, and the copies of scalars around it.
ir::Code launched(const ActiveLeaves &active, const ir::Code &code, ir::Launch launch, Kernel &kernel,
                  const Context &host);
ir::Code onOneThread(const ActiveLeaves &active, const Context &at, const Inside &inside);

/// A node of an offloaded region that has no device loop in it or around it. Nothing if its parts run on both sides.
std::optional<ir::Code> besideKernels(const ActiveLeaves &active, int depth, const Context &at, const Inside &inside);

} // namespace loopweave::scan
