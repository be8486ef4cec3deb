// store_at(out.yo): this stage's values live for one iteration of that loop. Beside a compute_at that pulls, it speaks
// for the stages that are pulled in.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyStoreAt(Step &step) {
  if (step.directive.arguments.empty()) step.loopsOrDefault();
  const Argument &argument = step.directive.arguments[0];
  std::vector<int> statements;
  for (const Stage &stage : pulledStages(step))
    for (const int statement : stage.statements()) statements.push_back(statement);
  if (statements.empty()) statements = step.statements();
  const LoopReference loop =
      argument.text == "root" ? LoopReference{"", {}, argument} : step.reference(argument, step.pragma.loop >= 0);
  step.schedule.scopings.push_back({statements, loop, step.directive});
}

} // namespace loopweave
