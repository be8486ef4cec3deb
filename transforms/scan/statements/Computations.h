// Gives the pass `vectors` what a statement computes, with an expression of the IR at each leaf.
#pragma once

#include "transforms/ir/Marks.h"
#include "transforms/scan/statements/Elements.h"

namespace loopweave::scan {

/// Whether that pass has to look at a vector loop.
bool needsOperations(const ActiveLeaves &active, const Loop &loop, const Context &at);

/// Nothing unless the Context keeps operations.
std::optional<ir::Computation> computationOf(const ActiveLeaf &live, const Fragment &fragment, const Context &at);

/// Copies an element between its buffer and the user's variable.
ir::Code copyElement(const ActiveAccess &access, const ir::Expr &to, const ir::Expr &from, bool intoBuffer,
                     const Context &at);

} // namespace loopweave::scan
