#include "transforms/schedule/Stages.h"

namespace loopweave {
namespace {

std::vector<Stage> withName(std::vector<Stage> stages, const std::string &name) {
  std::erase_if(stages, [&](const Stage &stage) { return !contains(stage.names, name); });
  return stages;
}

std::vector<Stage> namedInside(const Region &region, const Pragma &pragma, const std::string &name) {
  std::vector<Stage> level = stagesUnder(region, pragma);
  while (!level.empty()) {
    if (std::vector<Stage> found = withName(level, name); !found.empty()) return found;
    std::vector<Stage> deeper;
    for (const Stage &stage : level)
      for (const Stage &inner : nestsAt(region, stage.first, stage.last, stage.depth + 1)) deeper.push_back(inner);
    level = deeper;
  }
  return withName(nestsAt(region, pragma.first, pragma.last, pragma.depth), name);
}

std::vector<Stage> namedAround(const Region &region, const Pragma &pragma, const std::string &name) {
  std::vector<Stage> found = withName(nestsAt(region, pragma.blockFirst, pragma.blockLast, pragma.depth), name);
  std::erase_if(found, [&](const Stage &stage) { return stage.first >= pragma.first && stage.last <= pragma.last; });
  return found;
}

/// Without those that never run in a call in which the pragma's own statements do, unless that leaves none.
std::vector<Stage> inSameBranch(const Region &region, const Pragma &pragma, const std::vector<Stage> &stages) {
  const auto callsOf = [&](int first, int last) {
    std::optional<isl::set> calls;
    for (const int each : interval(first, last)) include(calls, region.statements[each].domain.params());
    return calls.value();
  };
  if (stages.size() < 2 || pragma.first == pragma.last) return stages;
  const isl::set own = callsOf(pragma.first, pragma.last);
  std::vector<Stage> near = stages;
  std::erase_if(near, [&](const Stage &stage) { return own.is_disjoint(callsOf(stage.first, stage.last)); });
  return near.empty() ? stages : near;
}

} // namespace

std::vector<Stage> nestsAt(const Region &region, int first, int last, int depth) {
  std::vector<Stage> nests;
  for (int index = first; index < last; index++) {
    const std::vector<int> &loops = region.statements[index].loops;
    if (count(loops) <= depth) continue;
    if (index > first && commonDepth(loops, region.statements[index - 1].loops) > depth) {
      nests.back().last++;
      continue;
    }
    const SourceLoop &loop = region.loops[loops[depth]];
    nests.push_back({index, index + 1, depth, loop.location, loop.stageNames});
  }
  return nests;
}

std::vector<Stage> stagesUnder(const Region &region, const Pragma &pragma) {
  const std::vector<Stage> outermost = nestsAt(region, pragma.first, pragma.last, pragma.depth);
  std::vector<Stage> level = outermost;
  while (level.size() == 1) level = nestsAt(region, level[0].first, level[0].last, level[0].depth + 1);
  return level.empty() ? outermost : level;
}

bool namesStage(const Region &region, const Pragma &pragma, const std::string &name) {
  return !namedInside(region, pragma, name).empty() || !namedAround(region, pragma, name).empty();
}

std::vector<Stage> stagesNamed(const Region &region, const Pragma &pragma, const std::string &name,
                               const Location &location, bool othersFirst) {
  const std::vector<Stage> inside = namedInside(region, pragma, name), around = namedAround(region, pragma, name);
  if (!around.empty() && (othersFirst || inside.empty())) return inSameBranch(region, pragma, around);
  if (!inside.empty()) return inside;
  throw Refusal(
      location, "there is no stage '" + name + "' under this pragma or in the block around it",
      {{location, "a loop nest answers to the variables it writes, and to the name that stage(...) gives it"}});
}

Stage theStage(const std::vector<Stage> &stages, const std::string &name, const Location &location) {
  if (stages.size() == 1) return stages[0];
  std::vector<Note> notes;
  notes.reserve(stages.size() + 1);
  for (const Stage &stage : stages) notes.push_back({stage.location, "it could be this stage"});
  notes.push_back({location, "give the one you mean a name with stage(...)"});
  throw Refusal(location, "'" + name + "' fits " + std::to_string(stages.size()) + " stages", notes);
}

LoopName parseLoopName(const Argument &argument) {
  if (!argument.isName) throw Refusal(argument.location, "'" + argument.text + "' is not the name of a loop");
  const std::size_t dot = argument.text.rfind('.');
  if (dot == std::string::npos) return {"", argument.text};
  return {argument.text.substr(0, dot), argument.text.substr(dot + 1)};
}

std::vector<int> variablesNamed(const Region &region, const Argument &argument) {
  std::vector<int> found;
  for (int index = 0; index < count(region.variables); index++) {
    const Variable &variable = region.variables[index];
    if (!variable.invariant && contains(variable.names, argument.text)) found.push_back(index);
  }
  if (found.empty()) throw Refusal(argument.location, "these loops use no variable '" + argument.text + "'");
  return found;
}

} // namespace loopweave
