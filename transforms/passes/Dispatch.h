// Under `--dispatch`, gives each nest that has vector loops a version for each wider processor. In C++ a version
// stands inside the loops that threads share, because Clang compiles a parallel region for the processor of the whole
// file. In C it stands around them, because GCC's nested functions do not see a thread's private variables.
//
//   parallel for y:           =>   parallel for y:
//     simd for x: ...                if the processor has avx2: for avx2: simd for x: ...
//                                    else simd for x: ...
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code addProcessorVersions(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
