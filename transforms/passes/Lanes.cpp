#include "transforms/passes/Lanes.h"

#include "transforms/ir/Visit.h"
#include "transforms/passes/Interleaving.h"
#include "transforms/passes/vectors/Layout.h"

#include <bit>

namespace loopweave::passes {

using namespace ir;

/// It may keep something of its own in memory, as an array that it subscripts by what varies.
static bool needsStack(const Code &body) {
  std::set<std::string> arrays;
  forEachOfKind<Let>(body, [&](const Let &let) {
    for (const Definition &definition : let.definitions)
      if (!definition.extents.empty()) arrays.insert(definition.name);
  });
  const auto varies = [&](const Expr &node) {
    if (!node.is(Expr::Kind::Subscript) || node[1].literal()) return false;
    Expr array = node;
    while (array.is(Expr::Kind::Subscript)) array = Expr(array[0]);
    return arrays.contains(array->text);
  };
  return anyOfKind<Instance>(body, std::mem_fn(&Instance::needsStack)) || anyExpression(body, varies);
}

/// The lanes of a loop that a few registers can hold whole, or else 0.
static std::int64_t registerRow(const LoopHead &head) {
  const std::int64_t lanes = head.from.literal() == 0 && head.step == 1 ? head.to.literal().value_or(0) : 0;
  return lanes > 1 && lanes <= ShortLoop && std::has_single_bit(static_cast<std::uint64_t>(lanes)) ? lanes : 0;
}

static void shape(const For &loop, Lanes &lanes, const PassInput &input) {
  lanes.keepsOrderOfAccesses = mayReorderInterleaved(loop.body, input);
  if (lanes.keepsOrderOfAccesses || needsStack(loop.body) ||
      (!lanes.areUsers && mayMisleadClang(loop.body, input.region))) {
    // Clang takes no lane's independence on trust in a loop that has a `safelen`.
    if (!lanes.hasSafeLength || lanes.keepsOrderOfAccesses)
      lanes.safeLength = lanes.count > 0 ? lanes.count : DefaultLanes;
  } else if (const std::int64_t row = registerRow(loop.head);
             loop.isPlainVector() && (lanes.count == 0 || lanes.count >= row)) {
    lanes.wholeVector = row;
  }
}

Code shapeLanes(Code code, const PassInput &input) {
  return mapStatements(std::move(code), [&](Stmt statement) -> Code {
    if (auto *loop = statement.as<For>(); loop && loop->lanes) shape(*loop, *loop->lanes, input);
    if (auto *device = statement.as<DeviceCode>())
      device->launch.needsStack = needsStack(device->body) || mayReorderInterleaved(device->body, input);
    return statement;
  });
}

} // namespace loopweave::passes
