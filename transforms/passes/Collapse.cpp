#include "transforms/passes/Collapse.h"

#include "transforms/ir/Visit.h"

namespace loopweave::passes {

using namespace ir;

/// The loop without marks that is all the body of another.
static const For *onlyLoopIn(const For &outer) {
  const For *inner = outer.body.statements.size() == 1 ? outer.body.statements[0].as<For>() : nullptr;
  return inner && !inner->threads && !inner->lanes && inner->unroll == 0 ? inner : nullptr;
}

static int rectangularDepth(const For &outermost, int most) {
  std::set<std::string> counters;
  for (const For *loop = &outermost; loop && std::ssize(counters) < most; loop = onlyLoopIn(*loop)) {
    const auto isCounter = [&](const Expr &node) { return node.is(Expr::Kind::Name) && counters.contains(node->text); };
    if (anyNode(loop->head.from, isCounter) || anyNode(loop->head.to, isCounter)) break;
    counters.insert(loop->head.counter->text);
  }
  return static_cast<int>(counters.size());
}

Code collapseLoops(Code code, const PassInput &) {
  return mapKind<For>(std::move(code), [](For loop) {
    if (loop.threads) loop.threads->collapse = loop.lanes ? 1 : rectangularDepth(loop, loop.threads->collapse);
    return codeOf(std::move(loop));
  });
}

} // namespace loopweave::passes
