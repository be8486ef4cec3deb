// tile(i, j, 4, 8):   for i   for j   becomes   for io   for jo   for ii in 0..4   for ji in 0..8
#include "transforms/directives/Step.h"

namespace loopweave {

void applyTile(Step &step) {
  constexpr std::int64_t DefaultSize = 32;
  const std::vector<Argument> &arguments = step.directive.arguments;
  if (!arguments.empty() &&
      (!arguments[0].isName || (!arguments[0].parameter.empty() &&
                                !step.namesLoop(arguments[0])))) { // Sizes alone: as many of the outer loops.
    const std::vector<Argument> sizes = std::exchange(step.directive.arguments, {});
    step.defaultToOuterNest(count(sizes));
    step.directive.arguments.insert(arguments.end(), sizes.begin(), sizes.end());
  }
  step.defaultToOuterNest(3);
  const auto isLoop = [&](const Argument &argument) {
    return step.namesLoop(argument) || argument.text.find('.') != std::string::npos;
  };
  if (std::ranges::all_of(arguments, [&](const Argument &argument) { return !argument.value && isLoop(argument); }))
    for (int missing = count(arguments); missing > 0; missing--) step.choose(DefaultSize);
  if (arguments.size() % 2 != 0) step.refuse("needs loops, and then as many sizes");

  const int tiled = count(arguments) / 2;
  std::vector<std::vector<int>> loops;
  std::vector<int> replaced;
  std::vector<std::string> defaults(arguments.size());
  for (int index = 0; index < tiled; index++) {
    loops.push_back(step.loopsNamed(arguments[index]));
    if (contains(replaced, loops.back().front())) step.refuse("names '" + arguments[index].text + "' twice");
    replaced.insert(replaced.end(), loops.back().begin(), loops.back().end());
    defaults[index] = parseLoopName(arguments[index]).loop + "o";
    defaults[tiled + index] = parseLoopName(arguments[index]).loop + "i";
  }
  const std::vector<std::string> names = step.newNames(defaults, replaced);
  std::vector<std::vector<int>> order(arguments.size());
  for (int index = 0; index < tiled; index++)
    for (const int loop : loops[index]) {
      const SplitLoops made = step.splitBy(loop, tiled + index);
      step.schedule.loops[made.outer].name = names[index];
      step.schedule.loops[made.inner].name = names[tiled + index];
      order[index].push_back(made.outer);
      order[tiled + index].push_back(made.inner);
    }
  reorderLoops(step, order);
  step.justMade.clear();
}

} // namespace loopweave
