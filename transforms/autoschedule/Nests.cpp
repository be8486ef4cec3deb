// Puts the patterns for one nest in order.
#include "transforms/autoschedule/Patterns.h"

namespace loopweave::autoschedule {
namespace {

/// Below this much work the compiler's own unrolling does as well as anything.
constexpr double LeastWork = 2048;

/// Directives can tell the loops of each leaf apart.
bool hasClearNames(const Survey &survey, const Nest &nest) {
  return std::ranges::all_of(leavesIn(nest.leaves), [&](int leaf) {
    const std::vector<int> &loops = survey.tree.leaves[leaf].loops;
    std::set<std::string> names{""};
    return std::all_of(loops.begin() + survey.pragma.depth, loops.end(),
                       [&](int loop) { return names.insert(survey.nameOf(loop)).second; });
  });
}

/// Each thread can afford a copy of its own of all that the loop sums into.
bool reducesIntoLittle(const Survey &survey, int loop) {
  for (const int leaf : leavesIn(survey.tree.leavesOf(loop)))
    for (const Access &access : survey.statementOf(leaf).accesses) {
      if (!access.isWrite || access.reduction == Reduction::None) continue;
      const Variable &variable = survey.region.variables[access.variable];
      auto bytes = static_cast<double>(variable.bytes);
      for (int axis = 0; variable.localDepth < 0 && axis < count(variable.axes); axis++)
        bytes *=
            static_cast<double>(spanOf(unflatten(keepDims(access.cells.range(), axis, 1), 0), 0).value_or(INT64_MAX));
      if (bytes > static_cast<double>(survey.target.level1Bytes)) return false;
    }
  return true;
}

std::vector<Recipe> shareReduction(const Survey &survey, const Nest &nest) {
  if (survey.isShort(nest.loop) || !survey.isUnordered(nest.loop, nest.depth) ||
      !reducesIntoLittle(survey, nest.loop) || (nest.path.size() == 1 && nest.depth > survey.pragma.depth))
    return {};
  Writer writer(survey, nest);
  writer.threads("parallel", {survey.nameOf(nest.loop)}, nest, 2 * ThreadWork, survey.isUneven(nest, nest.loop));
  writer.lanes({nest});
  return {writer.recipe};
}

/// The body's nests each take a copy of the loop, if they can and each then fits a pattern.
std::vector<Recipe> distribute(const Survey &survey, const Nest &nest) {
  if (survey.nestsIn(nest.leaves, nest.depth + 1).size() < 2) return {};
  const std::vector<std::vector<int>> groups = separableParts(survey.flow, survey.tree, nest.loop);
  if (groups.size() < 2) return {};
  Schedule tree = survey.tree;
  distributeLoop(tree, nest.loop, groups);
  const Survey apart(survey.flow, tree, survey.pragmaIndex, survey.location);
  Writer writer(survey, nest);
  writer.add("distribute", {survey.nameOf(nest.loop)});
  for (const Nest &part : apart.nestsIn(nest.leaves, nest.depth)) {
    if (part.path.size() == 1) continue;
    std::vector<Recipe> recipes = tileContraction(apart, part);
    if (recipes.empty()) recipes = spreadIndependentLoops(apart, part);
    if (recipes.empty() && part.path.size() == nest.path.size()) return {};
    if (!recipes.empty()) writer.recipe.append(recipes.front());
  }
  return {writer.recipe};
}

std::vector<Recipe> interleave(const Survey &survey, const Nest &nest) {
  std::vector<Recipe> recipes;
  for (const bool inRegisters : {true, false}) {
    Writer writer(survey, nest);
    if (nest.path.size() != 2 || !interleaveChains(survey, nest, writer, inRegisters)) break;
    writer.lanes({nest});
    recipes.push_back(writer.recipe);
  }
  return recipes;
}

std::vector<std::string> adviceFor(const Survey &survey, const Nest &nest) {
  std::vector<std::string> advice;
  for (const int leaf : nest.deepest) {
    const std::vector<Access> &accesses = survey.statementOf(leaf).accesses;
    const int loop = survey.tree.leaves[leaf].loops.back();
    for (int index = 0; index < count(accesses); index++) {
      const Variable &variable = survey.region.variables[accesses[index].variable];
      if (accesses[index].isWrite && accesses[index].reduction != Reduction::None && variable.isFloating &&
          !variable.reassociate && !variable.names.empty() && !survey.isShort(loop) &&
          survey.stride(leaf, index, loop) == Stride::None)
        advice.push_back("reassociate(" + variable.names.front() + ") would let the loop '" + survey.nameOf(loop) +
                         "' on line " + std::to_string(survey.statementOf(leaf).code.location.line) +
                         " run on vector lanes, and the rounding may then change");
    }
  }
  return advice;
}

} // namespace

Choice planNest(const Survey &survey, const Nest &nest) {
  Choice choice;
  if (survey.work(nest).value_or(LeastWork) < LeastWork || !hasClearNames(survey, nest)) return choice;
  const auto inside = [&survey, nest] { return planStages(survey, nest.leaves, nest.depth + 1); };
  if (survey.offloads) {
    choice.recipes = tileContraction(survey, nest);
    if (nest.path.size() > 1 && std::ranges::none_of(nest.path, [&](int loop) {
          return survey.isUnordered(loop, survey.tree.depthOf(loop));
        })) {
      Writer writer(survey, nest);
      const Names loops{survey.nameOf(nest.path.end()[-2]), survey.nameOf(nest.path.back())};
      writer.add("skew", loops);
      writer.add("wavefront", loops);
      choice.recipes.push_back(writer.recipe);
    }
    if (!survey.isUnordered(nest.loop, nest.depth)) choice.otherwise = inside;
    return choice;
  }
  const auto offer = [&](const std::vector<Recipe> &recipes) {
    choice.recipes.insert(choice.recipes.end(), recipes.begin(), recipes.end());
  };
  offer(tileContraction(survey, nest));
  if (choice.recipes.empty() && !wantsOtherOrder(survey, nest)) choice.advice = adviceFor(survey, nest);
  offer(spreadIndependentLoops(survey, nest));
  if (!survey.isIndependent(nest.loop)) {
    offer(shareReduction(survey, nest));
    // Where a sum is all that keeps the inner loop serial, its rows side by side beat tiles, or a second pass.
    if (!choice.advice.empty()) offer(interleave(survey, nest));
    offer(distribute(survey, nest));
    offer(tileWavefronts(survey, nest));
  }
  if (isInnermost(survey.tree, nest.loop)) {
    Writer writer(survey, nest);
    writer.lanes({nest});
    offer({writer.recipe});
  }
  choice.otherwise = inside;
  return choice;
}

Choice completeNest(const Survey &survey, const Nest &nest) {
  bool threaded = false;
  for (const int leaf : leavesIn(nest.leaves))
    for (const int loop : survey.tree.leaves[leaf].loops) {
      const Loop &self = survey.tree.loops[loop];
      if (survey.offloads || self.onDevice() || !survey.tree.offloads.empty()) return {};
      threaded |= self.parallel.has_value();
    }
  Writer threads(survey, nest), lanes(survey, nest);
  const auto free = std::ranges::find_if(nest.path, [&](int loop) {
    const Loop &self = survey.tree.loops[loop];
    return !self.name.empty() && !self.unrolled && self.tileSize == 0 && !survey.isShort(loop) &&
           (loop == nest.loop || !survey.isInnermostLong(loop)) && survey.isIndependent(loop);
  });
  if (!threaded && free != nest.path.end()) threads.threads("parallel", {survey.nameOf(*free)}, nest, ThreadWork);
  const auto hasLanes = [&](int loop) { return survey.tree.loops[loop].vector.has_value(); };
  if (std::ranges::none_of(nest.path, hasLanes)) lanes.lanes({nest});
  Recipe both = threads.recipe;
  both.append(lanes.recipe);
  return {{both, threads.recipe, lanes.recipe}};
}

} // namespace loopweave::autoschedule
