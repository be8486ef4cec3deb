#include "transforms/passes/vectors/PartialResults.h"

namespace loopweave::passes::vectors {

using namespace ir;

PartialResults::PartialResults(const LoopReduction &reduction, const ValueType &type, Emitter &out,
                               LaneArithmetic &arithmetic, LaneScope &scope)
    : reduction(reduction), type(type), out(out), arithmetic(arithmetic), scope(scope) {
  if (reduction.op == Operator::None) throw Unsupported();
  // Clang vectorizes no comparison of floating-point numbers that carries its result on.
  out.traits.stopsBoth |= isExtreme() && isReal(type);
}

void PartialResults::start() {
  const Operator op = reduction.op;
  const bool countsTwice = op == Operator::Add || op == Operator::Multiply || op == Operator::BitXor;
  const Lanewise first =
      countsTwice ? uniform(op == Operator::Multiply ? 1 : 0) : uniform(cast(type, reduction.variable), type);
  lanes = out.variable(reduction.variable->text + "_lanes", out.vectorOf(type),
                       arithmetic.held(arithmetic.convert(first, type), type));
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
  Lanewise all = vector(lanes, type);
  for (std::int64_t half = out.lanes / 2; half > 0; half /= 2) {
    std::vector<std::int64_t> picks;
    for (std::int64_t lane = 0; lane < out.lanes; lane++) picks.push_back(lane ^ half);
    all = named(combined(all, named(vector(out.shuffle({all.expr}, picks), type))));
  }
  all = named(combined(named(uniform(cast(type, reduction.variable), type)), all));
  out.emit(assign(reduction.variable, subscript(all.expr, 0)));
}

} // namespace loopweave::passes::vectors
