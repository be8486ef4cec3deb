// stream(out): stores to out bypass the cache. See emit/Streams.cpp.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyStream(Step &step) {
  if (step.directive.arguments.empty() && step.pragma.first < step.pragma.last)
    for (const Access &access : step.region.statements[step.pragma.last - 1].accesses) {
      const Variable &variable = step.region.variables[access.variable];
      if (access.isWrite && !variable.axes.empty() && !variable.names.empty()) step.choose(variable.names.front());
    }
  if (step.directive.arguments.empty()) step.refuse("finds no array that these loops store to");
  for (const Argument &argument : step.directive.arguments) {
    std::vector<int> variables = variablesNamed(step.region, argument);
    std::erase_if(variables, [&](int variable) { return !isWritten(step.region, variable); });
    if (variables.empty()) step.refuse("comes to nothing: these loops never store to " + argument.text);
    for (const int variable : variables) step.schedule.streams.emplace_back(variable, step.directive);
  }
}

} // namespace loopweave
