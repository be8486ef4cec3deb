#include "transforms/passes/OldC.h"

#include "transforms/ir/Visit.h"

namespace loopweave::passes {

using namespace ir;

/// Takes the declarations out of a loop and of those that are collapsed with it.
static Code takeCounters(For &loop, int depth) {
  const std::optional<ValueType> type = std::exchange(loop.head.type, std::nullopt);
  Code counters = type ? declare(defineVariable(loop.head.counter->text, *type)) : Code();
  return depth > 1 ? counters + takeCounters(*loop.body.statements.at(0).as<For>(), depth - 1) : counters;
}

Code declareCountersOutside(Code code) {
  return mapTopLevel(std::move(code), [](Stmt statement) {
    // Nothing may come between a launch and its loop.
    auto *device = statement.as<DeviceCode>();
    For *loop = (device ? device->body.statements.at(0) : statement).as<For>();
    const Code counters = loop ? takeCounters(*loop, loop->threads ? loop->threads->collapse : 1) : Code();
    for (Code *body : bodiesOf(statement)) *body = declareCountersOutside(std::move(*body));
    return counters.empty() ? Code(std::move(statement)) : (counters + std::move(statement)).braced();
  });
}

} // namespace loopweave::passes
