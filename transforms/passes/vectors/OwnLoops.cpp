// A loop inside one iteration runs until the last lane has left it:
//
//   while (z < 4) z = z * z + c;   =>   for running = all; any(running); running = live:
//                                         live = running & (z < 4); z = select(live, z * z + c, z)
#include "transforms/passes/vectors/Widener.h"

#include <utility>

namespace loopweave::passes::vectors {

using namespace ir;

std::set<std::size_t> Widener::assignedIn(const Operation &statement) {
  std::set<std::size_t> assigned;
  anyOperation(statement.operands, [&](const Operation &each) {
    if (const LaneVariable *variable = each.kind == Kind::Assign ? variableOf(each.operands[0]) : nullptr;
        variable && !variable->definition)
      assigned.insert(variable - scope.variables.data());
    return false;
  });
  return assigned;
}

void Widener::runLoop(const Operation &own) {
  if (!loop.lanes->carried.empty()) throw Unsupported();
  // Compilers write out a loop with a constant count, and then vectorize around it.
  out.traits.stopsBoth |=
      staysScalar(own) || anyOperation(own.operands, [](const Operation &each) { return each.kind == Kind::Break; });
  const bool hadScalarWork = std::exchange(out.traits.hasScalarWork, false);
  memory->settle();
  std::map<std::size_t, Lanewise> holders;
  ValueType maskType = laneType(ValueType::Kind::Signed, 32);
  for (const std::size_t index : assignedIn(own)) {
    LaneVariable &variable = scope.variables[index];
    const Expr start = variable.value ? arithmetic.held(*variable.value, variable.type) : Expr();
    variable.value = vector(out.variable(variable.name, out.vectorOf(variable.type), start), variable.type);
    holders.emplace(index, *variable.value);
    maskType = laneType(maskType.kind, std::max(maskType.bits, variable.type.bits));
  }
  const std::optional<Lanewise> outerMask = arithmetic.mask, outerLeavers = leavers;
  const Expr entering = arithmetic.maskOf(outerMask.value_or(arithmetic.truthOf(uniform(1))), maskType.bits);
  const Lanewise running{
      Lanewise::Form::Mask, out.variable("running", out.vectorOf(maskType), entering), maskType, {0, 1}};
  const Code body = out.capture([&] {
    arithmetic.mask = running;
    leavers.reset();
    const Lanewise live =
        out.named(arithmetic.logical(Operator::And, running, arithmetic.truthOf(value(own.operands[0]))), "live");
    arithmetic.mask = live;
    run(own.operands[1]);
    Lanewise staying = live;
    if (leavers) {
      staying = out.named(arithmetic.logical(Operator::And, live, arithmetic.negation(*leavers)), "staying");
      branch(staying, false, [&] { run(own.operands[2]); }, [] {});
    } else {
      run(own.operands[2]);
    }
    Code next;
    for (const auto &[index, holder] : holders) {
      LaneVariable &variable = scope.variables[index];
      const Lanewise kept = arithmetic.select(live, *variable.value, holder);
      next +=
          assign(holder.expr, out.named(vector(arithmetic.held(kept, holder.type), holder.type), variable.name).expr);
      variable.value = holder;
    }
    out.emit(next + assign(running.expr, arithmetic.maskOf(staying, maskType.bits)));
    memory->settle();
  });
  out.emit(codeOf(While{arithmetic.anyLane(running), body}));
  arithmetic.mask = outerMask, leavers = outerLeavers;
  // Lanes that wait for each other to go one by one are slower than the loop as it stands.
  if (std::exchange(out.traits.hasScalarWork, hadScalarWork)) throw Unsupported();
}

} // namespace loopweave::passes::vectors
