#include "transforms/scan/statements/Reductions.h"

#include "transforms/scan/statements/Buffers.h"

namespace loopweave::scan {

using namespace ir;

static Expr isNaN(const Expr &value) { return invoke("__builtin_isnan", {value}); }

static Expr hasNoNaNs() { return name("__FINITE_MATH_ONLY__"); }

Operator operatorOf(Reduction reduction) {
  static const std::map<Reduction, Operator> operators{
      {Reduction::Add, Operator::Add},     {Reduction::Multiply, Operator::Multiply},
      {Reduction::And, Operator::BitAnd},  {Reduction::Or, Operator::BitOr},
      {Reduction::Xor, Operator::BitXor},  {Reduction::LogicalAnd, Operator::And},
      {Reduction::LogicalOr, Operator::Or}};
  return !isExtreme(reduction) ? operators.at(reduction) : isMinimum(reduction) ? Operator::Less : Operator::Greater;
}

/// As OpenMP names it.
static std::string reductionName(Reduction reduction) {
  return !isExtreme(reduction) ? symbolOf(operatorOf(reduction)) : isMinimum(reduction) ? "min" : "max";
}

/// The type of one partial result.
static std::string partialType(const Buffer &buffer, const Context &at) {
  return buffer.member ? buffer.member->type : typeOf(buffer, at);
}

static const ElementType &targetType(const Buffer &buffer, const Context &at) {
  return buffer.member ? *buffer.member : at.region.variables[buffer.variable];
}

Expr identityOf(const Buffer &buffer, const Context &at) {
  const ElementType &variable = targetType(buffer, at);
  const Reduction reduction = buffer.reduction;
  const std::string type = partialType(buffer, at);
  const bool isMin = isMinimum(reduction);
  if (reduction == Reduction::Multiply || reduction == Reduction::LogicalAnd) return 1;
  if (reduction == Reduction::And) return cast(type, -1);
  if (!isExtreme(reduction)) return 0;
  if (const Expr infinity = invoke("__builtin_inf"); variable.isFloating)
    return cast(type, isMin ? infinity : 0 - infinity);
  if (variable.unsignedType.empty()) return isMin ? cast(type, -1) : 0;
  const Expr most = cast(type, binary(cast(variable.unsignedType, -1), Operator::ShiftRight, 1));
  return isMin ? most : parenthesized(0 - most - 1);
}

/// A NaN stands for no term where each term replaces one. OpenACC has only its own minimum, which might keep that NaN.
static bool startsAsNaN(const Buffer &buffer, const Context &at) {
  return replacesNaN(buffer.reduction) && (!at.globals.device || at.isOpenMP());
}

Expr startOf(const Buffer &buffer, const Context &at) {
  const Expr identity = identityOf(buffer, at);
  if (!startsAsNaN(buffer, at)) return identity;
  return parenthesized(
      choose(hasNoNaNs(), identity, cast(partialType(buffer, at), invoke("__builtin_nan", {userText("\"\"")}))));
}

Expr combined(Reduction reduction, const Expr &target, const Expr &partial) {
  if (!isExtreme(reduction)) return binary(target, operatorOf(reduction), partial);
  const Expr wins = binary(partial, operatorOf(reduction), target);
  return choose(either(replacesNaN(reduction) ? isNaN(target) : Expr(), wins), partial, target);
}

Code handIn(const Buffer &buffer, const Expr &partial, const Expr &target, const Context &at) {
  const std::string &own = targetType(buffer, at).type, type = partialType(buffer, at);
  const Expr value = type == own ? combined(buffer.reduction, target, partial)
                                 : cast(own, combined(buffer.reduction, cast(type, target), partial));
  Expr hasTerms = binary(partial, Operator::NotEqual, identityOf(buffer, at));
  // A partial infinity may still have to replace a NaN.
  if (startsAsNaN(buffer, at)) hasTerms = both(negated(isNaN(partial)), either(negated(hasNoNaNs()), hasTerms));
  return assign(target, value).when(hasTerms);
}

// Clang starts a floating-point minimum or maximum at a finite value, which is wrong when every term is infinite, and
// needs libatomic for wide types.
std::string ownReduction(const Buffer &buffer, const View &view, const Context &at) {
  const Variable &variable = at.region.variables[buffer.variable];
  const bool isNeeded = (variable.isFloating && isExtreme(buffer.reduction)) || variable.bytes > 8;
  return isNeeded && (!at.onDevice || at.isOpenMP()) ? "join_" + view.array->text : "";
}

std::vector<LoopReduction> reductionClauses(int loop, const Context &at) {
  const Plan &plan = at.plan;
  std::vector<LoopReduction> clauses;
  for (const auto &[index, view] : at.views) {
    const Buffer &buffer = plan.buffers[index];
    if (buffer.kind != Buffer::Kind::Accumulator || buffer.scope != loop || !buffer.isScalar()) continue;
    const bool isOutermost = std::ranges::none_of(at.views, [&](const auto &other) {
      const Buffer &outer = plan.buffers[other.first];
      return outer.kind == buffer.kind && outer.variable == buffer.variable &&
             plan.depthOf(outer.scope) < plan.depthOf(loop);
    });
    std::string operation = isOutermost ? at.region.variables[buffer.variable].combiner : "";
    const Operator op = operation.empty() ? operatorOf(buffer.reduction) : Operator::None;
    if (operation.empty()) operation = ownReduction(buffer, view, at);
    clauses.push_back({operation.empty() ? reductionName(buffer.reduction) : operation, view.array, op,
                       replacesNaN(buffer.reduction)});
  }
  return clauses;
}

} // namespace loopweave::scan
