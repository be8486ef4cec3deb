#include "transforms/directives/Step.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"

namespace loopweave {

void Step::refuse(const std::string &reason, std::vector<Note> notes) const {
  throw Refusal(directive.location, directive.spelling() + " " + reason, std::move(notes));
}

std::vector<int> Step::loopsAround(const std::vector<int> &statements, const std::string &name) const {
  std::vector<int> found;
  for (const Leaf &leaf : schedule.leaves) {
    if (!contains(statements, leaf.statement)) continue;
    for (int level = pragma.depth; level < count(leaf.loops); level++) {
      const int loop = leaf.loops[level];
      if ((name.empty() || schedule.loops[loop].name == name) && !contains(found, loop)) found.push_back(loop);
    }
  }
  return found;
}

bool Step::namesLoop(const Argument &argument) const {
  return argument.isName && !loopsAround(statements(), argument.text).empty();
}

LoopReference Step::reference(const Argument &argument, bool othersFirst) const {
  const LoopName name = parseLoopName(argument);
  if (name.stage.empty()) return {name.loop, statements(), argument};
  std::vector<Stage> stages = stagesNamed(region, pragma, name.stage, argument.location, othersFirst);
  // Only a stage that has the loop, or a pragma that may yet make it, can be meant.
  const auto lacksLoop = [&](const Stage &stage) {
    return loopsAround(stage.statements(), name.loop).empty() &&
           std::ranges::none_of(region.pragmas, [&](const Pragma &other) {
             return &other > &pragma && other.first < stage.last && stage.first < other.last;
           });
  };
  if (!std::ranges::all_of(stages, lacksLoop)) std::erase_if(stages, lacksLoop);
  // Stages that have been fused share the loop, so it does not matter which is meant.
  const std::vector<int> first = loopsAround(stages[0].statements(), name.loop);
  if (!first.empty() && std::ranges::all_of(stages, [&](const Stage &stage) {
        return loopsAround(stage.statements(), name.loop) == first;
      }))
    stages.resize(1);
  return {name.loop, theStage(stages, name.stage, argument.location).statements(), argument};
}

std::vector<int> Step::loopsNamed(const Argument &argument) const {
  const LoopReference named = reference(argument);
  std::vector<int> found = loopsAround(named.statements, named.name);
  if (!found.empty()) return found;
  std::vector<std::string> names;
  for (const int loop : loopsAround(named.statements))
    if (const std::string &name = schedule.loops[loop].name; !name.empty() && !contains(names, name))
      names.push_back(name);
  std::vector<Note> notes;
  if (!names.empty()) notes.push_back({argument.location, "the loops here are " + join(names, ", ")});
  throw Refusal(argument.location, directive.spelling() + " names '" + argument.text + "', which is no loop here",
                notes);
}

std::vector<int> Step::outermostLoops() const {
  std::vector<int> found = loopsAround(statements());
  std::erase_if(found, [&](int loop) { return schedule.depthOf(loop) != pragma.depth; });
  return found;
}

std::vector<int> Step::innermostLoops() const {
  std::vector<int> found = loopsAround(statements());
  std::erase_if(found, [&](int loop) { return schedule.loops[loop].jammed || !isInnermost(schedule, loop); });
  return found;
}

std::vector<int> Step::loopsOrDefault(bool innermost) {
  std::vector<Argument> &arguments = directive.arguments;
  if (!arguments.empty() && arguments[0].isName) return loopsNamed(arguments[0]);
  std::vector<int> loops = innermost          ? innermostLoops()
                           : justMade.empty() ? outermostLoops()
                                              : loopsAround(statements(), justMade);
  if (loops.empty()) refuse("has no loop to work on");
  arguments.insert(arguments.begin(), {schedule.loops[loops.back()].name, directive.location, true});
  return loops;
}

void Step::defaultToOuterNest(int most) {
  if (!directive.arguments.empty()) return;
  const std::vector<int> outermost = outermostLoops();
  if (outermost.empty()) refuse("has no loop to work on");
  for (const int loop : perfectNest(schedule, outermost.back()))
    if (count(directive.arguments) < most && !schedule.loops[loop].name.empty()) choose(schedule.loops[loop].name);
}

std::optional<std::int64_t> Step::size(int position) const {
  if (position >= count(directive.arguments)) return std::nullopt;
  const Argument &argument = directive.arguments[position];
  if (!argument.value)
    throw Refusal(argument.location,
                  directive.name + " needs a size, and '" + argument.text + "' is no integer constant in scope here");
  if (*argument.value < 1 || *argument.value > limits::TileSize)
    throw Refusal(argument.location, directive.name + " needs a size from 1 to " + std::to_string(limits::TileSize) +
                                         ", and '" + argument.text + "' is " + std::to_string(*argument.value));
  return argument.value;
}

SplitLoops Step::splitBy(int loop, int position) const {
  const std::string &parameter = directive.arguments.at(position).parameter;
  if (!parameter.empty() || schedule.loops[loop].isCutAtRunTime()) needOneCounter(loop);
  return parameter.empty() ? splitLoop(schedule, loop, size(position).value()) : cutLoop(schedule, loop, parameter);
}

void Step::needOneCounter(int loop) const {
  if (schedule.loops[loop].isCutAtRunTime())
    refuse("cannot do that to '" + schedule.loops[loop].name + "', which counts tiles of a run-time size",
           {{directive.location, "make the size a constant"}});
  if (!linearize(schedule, loop))
    refuse("cannot do that to '" + schedule.loops[loop].name + "', which comes from fusing rows of run-time length",
           {{directive.location, "apply it to the loops before they are fused"}});
}

void Step::needThreadsWithout(int index, const std::string &clause) const {
  const Loop &loop = schedule.loops[index];
  if (!loop.parallel || schedule.joinsTeam(index))
    refuse("needs a loop that starts threads",
           {{directive.location, "put it after parallel, and name the first of its loops"}});
  if (loop.inherited &&
      (loop.inherited->orphaned ||
       identifiersIn(loop.inherited->parallelClauses + " " + loop.inherited->forClauses).contains(clause)))
    refuse("would change what the loop's own OpenMP pragma asks for", {{loop.inherited->location, "here"}});
}

void Step::choose(const std::string &name) { directive.arguments.push_back({name, directive.location, true}); }

void Step::choose(std::int64_t size) {
  directive.arguments.push_back({std::to_string(size), directive.location, false, size});
}

std::vector<std::string> Step::newNames(const std::vector<std::string> &defaults,
                                        const std::vector<int> &replaced) const {
  std::vector<std::string> names = defaults;
  if (!directive.as.empty() && directive.as.size() != defaults.size())
    refuse("makes " + std::to_string(defaults.size()) + " loops, so as(...) needs that many names");
  for (int index = 0; index < count(directive.as); index++) names[index] = directive.as[index].text;

  for (const std::string &name : names) {
    bool taken = std::ranges::count(names, name) > 1;
    for (const Leaf &leaf : schedule.leaves)
      if (std::ranges::find_first_of(leaf.loops, replaced) != leaf.loops.end())
        for (const int loop : leaf.loops) taken |= !contains(replaced, loop) && schedule.loops[loop].name == name;
    if (taken)
      refuse("would make a second loop called '" + name + "'",
             {{directive.location, "give the new loops other names with as(...)"}});
  }
  return names;
}

} // namespace loopweave
