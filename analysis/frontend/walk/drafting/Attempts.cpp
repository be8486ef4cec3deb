#include "analysis/frontend/walk/drafting/Attempts.h"

using namespace clang;

namespace loopweave::walk {

Attempts::Attempts(Evaluator &evaluator, Outline &outline, Scope &scope, FinalValues &finalValues)
    : fixpoint(evaluator.fixpoint), point(evaluator.point), assumptions(evaluator.assumptions),
      recorder(evaluator.recorder), environment(evaluator.environment), calls(evaluator.calls), outline(outline),
      scope(scope), finalValues(finalValues) {}

Obstacle Attempts::attempt(const std::function<Obstacle()> &model) {
  const Undo undo[] = {outline.checkpoint(),     finalValues.checkpoint(),     environment.checkpoint(),
                       assumptions.checkpoint(), recorder.checkpointRefusal(), calls.checkpoint()};
  const std::tuple saved(scope, point.flow, point.domain);
  const std::size_t widenings = fixpoint.widenings.size();
  Obstacle obstacle = model();
  if (!obstacle) return obstacle;
  for (const Undo &part : undo) part();
  std::tie(scope, point.flow, point.domain) = saved;
  fixpoint.widenings.resize(widenings);
  return obstacle;
}

} // namespace loopweave::walk
