// Scalar replacement: a small array that only constants subscript becomes variables, which lanes can keep in registers.
#pragma once

#include "transforms/ir/NameScope.h"

namespace loopweave::passes::vectors {

ir::Code withoutSmallArrays(ir::Code code, ir::NameScope &names);

} // namespace loopweave::passes::vectors
