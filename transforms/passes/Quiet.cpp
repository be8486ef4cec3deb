#include "transforms/passes/Quiet.h"

#include "transforms/ir/Visit.h"

namespace loopweave::passes {

/// The code declares a counter or a pointer of the user's again.
static bool hidesUsersName(const ir::Code &code, const Region &region) {
  const auto isUsers = [&](const ir::Definition &definition) {
    const std::string &name = definition.name;
    return region.mentions.contains(name) || region.pointerVariables.contains(name) ||
           std::ranges::count(region.finalValues, name, &FinalValue::lvalue) > 0;
  };
  return anyStatement(code, [&](const ir::Stmt &statement) {
    if (const auto *loop = statement.as<ir::For>()) return loop->head.type && isUsers({loop->head.counter->text});
    if (const auto *let = statement.as<ir::Let>()) return std::ranges::any_of(let->definitions, isUsers);
    return statement.as<ir::Declare>() && isUsers(statement.as<ir::Declare>()->definition);
  });
}

/// A counter is a literal in a statement with branches, some of which are then dead.
static bool hasDeadBranches(const ir::Code &code, const Region &region) {
  const auto isBranch = [](const Operation &each) {
    return each.kind == Operation::Kind::If || each.kind == Operation::Kind::Select || each.op == Operator::And ||
           each.op == Operator::Or;
  };
  const auto isLiteralCounter = [&](const ir::Definition &definition) {
    return definition.value && definition.value.literal() &&
           std::ranges::any_of(region.statements, [&](const Statement &each) {
             return std::ranges::count(each.code.counters, definition.name, &Counter::name) > 0 &&
                    anyOperation(each.code.operations, isBranch);
           });
  };
  return ir::anyOfKind<ir::Let>(
      code, [&](const ir::Let &let) { return std::ranges::any_of(let.definitions, isLiteralCounter); });
}

ir::Code silenceFalseAlarms(ir::Code code, const PassInput &input) {
  const bool replacesText = std::ranges::any_of(input.region.variables, &Variable::inlined) ||
                            anyExpression(code, [](const ir::Expr &node) { return node->hasMoved; });
  return replacesText || hidesUsersName(code, input.region) || hasDeadBranches(code, input.region)
             ? code.quietly(ir::Silence::Everything)
             : std::move(code);
}

} // namespace loopweave::passes
