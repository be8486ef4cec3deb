// cache(b, ko): each iteration of ko works on a dense copy of what it touches of b. See lower/Caches.cpp.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyCache(Step &step) {
  std::vector<Argument> &arguments = step.directive.arguments;
  if (arguments.empty()) step.refuse("needs the name of an array");
  if (arguments.size() == 1) {
    const std::vector<int> outermost = step.outermostLoops();
    if (outermost.empty()) step.refuse("has no loop to work on");
    step.choose(step.justMade.empty() ? step.schedule.loops[outermost.back()].name : step.justMade);
  }
  step.schedule.cachings.push_back(
      {variablesNamed(step.region, arguments[0]), step.reference(arguments[1]), step.directive});
}

} // namespace loopweave
