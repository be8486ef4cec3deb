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

ir::Code silenceFalseAlarms(ir::Code code, const PassInput &input) {
  const bool replacesText = std::ranges::any_of(input.region.variables, &Variable::inlined) ||
                            anyExpression(code, [](const ir::Expr &node) { return node->hasMoved; });
  return replacesText || hidesUsersName(code, input.region) ? code.quietly(ir::Silence::Everything) : std::move(code);
}

} // namespace loopweave::passes
