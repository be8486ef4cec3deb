#include "transforms/passes/Quiet.h"

#include "transforms/ir/Visit.h"

namespace loopweave::passes {

ir::Code silenceFalseAlarms(ir::Code code, const PassInput &input) {
  const bool replacesText = std::ranges::any_of(input.region.variables, &Variable::inlined) ||
                            anyExpression(code, [](const ir::Expr &node) { return node->hasMoved; });
  return replacesText ? code.quietly(ir::Silence::Everything) : std::move(code);
}

} // namespace loopweave::passes
