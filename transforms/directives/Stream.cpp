// stream(out, 8000000): stores to out bypass the cache, if they span that many bytes. See passes/Streams.h.
#include "transforms/directives/Step.h"

#include <span>

namespace loopweave {

void applyStream(Step &step) {
  if (step.directive.arguments.empty() && step.pragma.first < step.pragma.last)
    for (const Access &access : step.region.statements[step.pragma.last - 1].accesses) {
      const Variable &variable = step.region.variables[access.variable];
      if (access.isWrite && !variable.axes.empty() && !variable.names.empty()) step.choose(variable.names.front());
    }
  if (step.directive.arguments.empty()) step.refuse("finds no array that these loops store to");
  const std::vector<Argument> &arguments = step.directive.arguments;
  const int arrays = count(arguments) - (arguments.back().isName ? 0 : 1);
  const std::int64_t leastBytes = step.size(arrays).value_or(0);
  for (const Argument &argument : std::span(arguments).first(arrays)) {
    std::vector<int> variables = variablesNamed(step.region, argument);
    std::erase_if(variables, [&](int variable) { return !isWritten(step.region, variable); });
    if (variables.empty()) step.refuse("comes to nothing: these loops never store to " + argument.text);
    for (const int variable : variables) step.schedule.streams.push_back({variable, leastBytes, step.directive});
  }
}

} // namespace loopweave
