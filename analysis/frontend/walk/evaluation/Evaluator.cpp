#include "analysis/frontend/walk/evaluation/Evaluator.h"

using namespace clang;

namespace loopweave::walk {

Evaluator::Evaluator(Memory &memory, FixpointState &fixpoint) : memory(memory), fixpoint(fixpoint) {
  memory.evaluateExtent = [this](const Expr *size) -> std::optional<Polynomial> {
    const auto value = size ? initializers.evaluateOutside(size) : std::nullopt;
    return value && value->isInteger() ? std::optional(value->number) : std::nullopt;
  };
}

Trace Evaluator::run(const std::function<void()> &code) {
  FlowState &flow = point.flow;
  flow = {.may = universe(point.rank()),
          .certain = !point.isPredicated,
          .values = std::move(flow.values),
          .positive = point.positive};
  recorder.trace() = {};
  mentions.startStatement();
  invariants.startStatement();
  environment.startStatement();
  stack.startText();
  std::vector<FlowState> skipped;
  const auto continuing = branches.catchContinues(skipped);
  code();
  branches.rejoin(skipped);
  mentions.finishStatement();
  // The model knows nothing of memory that one statement makes, so no other may follow a pointer there.
  for (auto &[object, value] : flow.values)
    if ((memory[object].kind != Object::Kind::Private || environment.isSubstituted(object)) &&
        environment.leadsToPrivate(value))
      value = {};
  for (Touch &touch : recorder.trace().touches) {
    if (!touch.isWrite || touch.bytes || point.isPredicated) continue;
    for (const auto &[place, where] : flow.written)
      if (place.contains(touch.place) && !flow.dead) touch.written = touch.written.unite(where);
  }
  return std::move(recorder.trace());
}

} // namespace loopweave::walk
