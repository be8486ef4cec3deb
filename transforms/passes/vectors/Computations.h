// Questions about what the statements of a vector loop compute.
#pragma once

#include "transforms/ir/Stmt.h"
#include "transforms/passes/vectors/Lanewise.h"

namespace loopweave::passes::vectors {

/// It has a condition, a call or a stride, and so a compiler may leave its loop scalar.
bool mayStopCompilers(const std::vector<Operation> &operations);

/// Null for a kind of statement that has none.
const std::optional<ir::Computation> *computationOf(const ir::Stmt &statement);
void forEachOperationIn(const ir::Code &code,
                        const std::function<void(const Operation &, const ir::Computation &)> &visit);

Lanewise constantOf(const Operation &constant);
/// It touches memory, or makes a call.
bool isCostly(const Operation &operation);
/// It takes far longer than asking whether any lane needs it, and does not leave a loop.
bool isWorthSkipping(const Operation &code);
/// The low bits of its result depend only on the low bits of its operands.
bool keepsLowBits(const Operation &operation);
/// The multiplication of integers that has the same low 32 bits, or null.
const Operation *integerProductIn(const Operation &term);
/// A multiplication, or the same negated or cast to its own type.
bool isProduct(const Operation &term);

using OperationTest = std::function<bool(const Operation &)>;
/// An assignment that adds to an integer: to its target, or to something that `isOld`.
bool isSum(const Operation &assignment, const OperationTest &isOld);
/// Puts 0 in the place of each term that is added, and that `takes`. Only the low `bits` of the sum count.
void takeTerm(Operation &sum, int bits, const OperationTest &takes);
/// It chooses between values, of which one passes the test.
bool mayKeep(const Operation &choice, const OperationTest &test);

} // namespace loopweave::passes::vectors
