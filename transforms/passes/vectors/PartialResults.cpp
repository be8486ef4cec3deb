#include "transforms/passes/vectors/PartialResults.h"
#include "transforms/ir/Arithmetic.h"

namespace loopweave::passes::vectors {

using namespace ir;

PartialResults::PartialResults(const LoopReduction &reduction, const ValueType &type, Emitter &out,
                               LaneArithmetic &arithmetic, LaneScope &scope)
    : reduction(reduction), type(type), out(out), arithmetic(arithmetic), scope(scope) {
  if (reduction.op == Operator::None) throw Unsupported();
  // Clang vectorizes no comparison of floating-point numbers that carries its result on, and GCC keeps only one vector
  // of sums, in memory.
  out.traits.stopsBoth |= isExtreme() && isReal(type);
  out.traits.suitsX86 |= isReal(type);
  const Expr iterations = scope.head.to - scope.head.from;
  const bool waits = isReal(type) && (iterations.isWide() || iterations->high > ShortLoop);
  for (int chain = 0; chain < (waits ? 4 : 1); chain++)
    chains.push_back(out.freshName(reduction.variable->text + "_lanes"));
}

Code PartialResults::update(const Lanewise &next) {
  if (next.expr == chains.front()) return {};
  isUpdated = true;
  const Expr last = out.named(vector(arithmetic.held(next, type), type), reduction.variable->text + "_next").expr;
  Code code;
  for (std::size_t chain = 0; chain < chains.size(); chain++)
    code += assign(chains[chain], chain + 1 < chains.size() ? chains[chain + 1] : last);
  return code;
}

bool PartialResults::addProducts(const Lanewise &a, const Lanewise &b) {
  const ValueType factor = laneType(ValueType::Kind::Signed, 16), sum = laneType(ValueType::Kind::Unsigned, 32);
  if (reduction.op != Operator::Add || isReal(type) || type.bits != 32 || arithmetic.mask || !a.range.fits(factor) ||
      !b.range.fits(factor) || out.lanes < 4)
    return false;
  if (!pairs) pairs = out.freshName(reduction.variable->text + "_pairs");
  out.traits.suitsX86 = true;
  const Expr left = arithmetic.held(a, factor), right = arithmetic.held(b, factor);
  out.emit(assign(pairs, out.intrinsic("dot", sum, {left, right}, out.lanes / 2), Operator::Add));
  return true;
}

void PartialResults::start() {
  if (pairs)
    out.emit(declare(defineVariable(pairs->text, out.vectorOf(laneType(ValueType::Kind::Unsigned, 32), 2),
                                    Expr({Expr::Kind::List, {0}}))));
  if (!isUpdated) return;
  const Operator op = reduction.op;
  const bool countsTwice = op == Operator::Add || op == Operator::Multiply || op == Operator::BitXor;
  const Lanewise first =
      countsTwice ? uniform(op == Operator::Multiply ? 1 : 0) : uniform(cast(type, reduction.variable), type);
  for (const Expr &chain : chains)
    out.emit(declare(
        defineVariable(chain->text, out.vectorOf(type), arithmetic.held(arithmetic.convert(first, type), type))));
}

Lanewise PartialResults::combined(const Lanewise &kept, const Lanewise &other) {
  const Operator op = reduction.op;
  if (reduction.replacesNaN)
    return callOnLanes({.type = type, .name = op == Operator::Less ? "fmin" : "fmax"}, {kept, other}, out, arithmetic,
                       scope);
  if (isExtreme()) return arithmetic.select(arithmetic.binary(op, intType(), other, kept), other, kept);
  const Operator bitwise = op == Operator::And ? Operator::BitAnd : op == Operator::Or ? Operator::BitOr : op;
  return arithmetic.binary(bitwise, laneType(type.kind, type.bits), kept, other);
}

void PartialResults::finish() {
  const auto named = [&](const Lanewise &value) {
    return out.named(vector(arithmetic.held(value, type), type), reduction.variable->text + "_joined");
  };
  if (pairs) {
    const ValueType sum = laneType(ValueType::Kind::Unsigned, 32);
    const Expr total = out.intrinsic("total", sum, {pairs}, out.lanes / 2);
    out.emit(assign(reduction.variable, cast(type, binary(cast(sum, reduction.variable), Operator::Add, total))));
  }
  if (!isUpdated) return;
  Lanewise all = current();
  for (std::size_t chain = 1; chain < chains.size(); chain++) all = named(combined(all, vector(chains[chain], type)));
  for (std::int64_t half = out.lanes / 2; half > 0; half /= 2) {
    std::vector<std::int64_t> picks;
    for (std::int64_t lane = 0; lane < out.lanes; lane++) picks.push_back(lane ^ half);
    all = named(combined(all, named(vector(out.shuffle({all.expr}, picks), type))));
  }
  all = named(combined(named(uniform(cast(type, reduction.variable), type)), all));
  out.emit(assign(reduction.variable, subscript(all.expr, 0)));
}

} // namespace loopweave::passes::vectors
