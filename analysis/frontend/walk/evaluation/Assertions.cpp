#include "analysis/frontend/walk/evaluation/Assertions.h"

#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

bool Assertions::evaluate(const clang::Expr *condition) {
  Assumptions &assumptions = evaluator.assumptions;
  const ProgramPoint &point = evaluator.point;
  if (!evaluator.memory.syntax.mayVectorize() || evaluator.stack.inText() || !point.flow.certain || point.rank() == 0 ||
      assumptions.isCollecting() || sites::mayStore(condition))
    return false;
  const auto collecting = assumptions.startCollecting();
  const Truth truth = evaluator.operators.test(condition);
  const isl::set failing = point.here().intersect(truth.no).params();
  if (!truth.exact || evaluator.memory.symbols.possible(point.here().params().subtract(failing)).is_empty()) {
    evaluator.mentions.noteCheck();
    return true;
  }
  assumptions.commit(assumptions.collected(), point.here());
  assumptions.exclude(failing);
  evaluator.mentions.noteGuardedCheck();
  return true;
}

} // namespace loopweave::walk
