#include "analysis/frontend/ast/Trips.h"

#include "analysis/frontend/ast/LoopHeaders.h"
#include "analysis/frontend/ast/Traversal.h"

using namespace clang;

namespace loopweave::ast {
namespace {

/// Only small ones, so that no sum of them overflows.
std::optional<std::int64_t> constantIn(const ASTContext &context, const Expr *expression) {
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() || !expression->EvaluateAsInt(result, context)) return std::nullopt;
  const std::optional<std::int64_t> value = result.Val.getInt().tryExtValue();
  return value && llvm::isInt<32>(*value) ? value : std::nullopt;
}

/// The right side of `counter op value`, and null for anything else.
const Expr *operandOf(const Stmt *node, const VarDecl *counter, std::initializer_list<BinaryOperatorKind> kinds) {
  const auto *operation = dyn_cast_or_null<BinaryOperator>(node);
  const bool fits =
      operation && llvm::is_contained(kinds, operation->getOpcode()) && variableOf(operation->getLHS()) == counter;
  return fits ? operation->getRHS() : nullptr;
}

} // namespace

Progression progressionOf(const ASTContext &context, const Stmt *loop) {
  const auto *header = dyn_cast<ForStmt>(loop);
  const VarDecl *counter = header ? counterOf(loop) : nullptr;
  if (!counter) return {};
  const auto *declaration = dyn_cast_or_null<DeclStmt>(header->getInit());
  Progression known;
  known.first = constantIn(context, declaration && llvm::is_contained(declaration->decls(), counter)
                                        ? counter->getInit()
                                        : operandOf(header->getInit(), counter, {BO_Assign}));
  if (const auto *step = dyn_cast_or_null<UnaryOperator>(header->getInc()); step && step->isIncrementDecrementOp())
    known.step = step->isIncrementOp() ? 1 : -1;
  else if (const auto down = constantIn(context, operandOf(header->getInc(), counter, {BO_SubAssign})))
    known.step = -*down;
  else
    known.step = constantIn(context, operandOf(header->getInc(), counter, {BO_AddAssign}));

  const auto bound = constantIn(context, operandOf(header->getCond(), counter, {BO_LT, BO_LE, BO_GT, BO_GE, BO_NE}));
  if (!bound || !known.first || known.step.value_or(0) == 0) return known;
  const std::int64_t stride = std::abs(*known.step), distance = (*bound - *known.first) * (*known.step / stride);
  const bool includesBound = operandOf(header->getCond(), counter, {BO_LE, BO_GE}) != nullptr;
  known.trips = std::max<std::int64_t>(0, (distance + int(includesBound) + stride - 1) / stride);
  return known;
}

} // namespace loopweave::ast
