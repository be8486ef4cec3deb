// What rewritten loops need at the top of their file. Each text may appear more than once in a translation unit.
#pragma once

#include "analysis/model/Target.h"

namespace loopweave {

/// Stops a build for another kind of machine.
std::string targetPrelude(const Target &target);

/// Defines what `Region::buildChecks` use.
std::string checkingPrelude(const Target &target);

/// The number of bits that the size of an allocation has, unless it is likely to fail.
int sensibleBits(const Target &target);
/// `LOOPWEAVE_IS_ABSURD(count)` tests that, out of the optimizer's sight, which would warn of the allocation.
std::string absurdityPrelude(const Target &target);

/// Keeps GCC from fusing multiplications and additions as it pleases. With `spelled`, it defines the macros that fuse
/// them where Clang does.
std::string fusingPrelude(const Target &target, bool spelled);
/// Keeps a GPU from fusing multiplications with additions.
std::string deviceRoundingPrelude();

} // namespace loopweave
