// Puts the patterns for one nest in order.
#include "analysis/model/MathFunctions.h"
#include "analysis/model/Vocabulary.h"
#include "transforms/autoschedule/Patterns.h"

namespace loopweave::autoschedule {
namespace {

/// Below this much work the compiler's own unrolling does as well as anything.
constexpr double LeastIterations = 512;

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
  writer.threads("parallel", {survey.nameOf(nest.loop)}, nest, 1, survey.isUneven(nest, nest.loop));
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
  const Survey apart(survey.prepared, survey.pragmaIndex, survey.location, survey.likely, &tree);
  Writer writer(survey, nest);
  writer.add("distribute", {survey.nameOf(nest.loop)});
  for (const Nest &part : apart.nestsIn(nest.leaves, nest.depth)) {
    if (part.path.size() == 1) continue;
    std::vector<Recipe> recipes = tileContraction(apart, part);
    if (const std::vector<Proposal> spread = spreadIndependentLoops(apart, part); recipes.empty() && !spread.empty())
      recipes = spread.front();
    if (recipes.empty() && part.path.size() == nest.path.size()) return {};
    if (!recipes.empty()) writer.recipe.append(recipes.front());
  }
  return {writer.recipe};
}

/// Beside the sum, its statement stores along the inner loop. That part could run on lanes in a loop of its own.
bool alsoStoresRow(const Survey &survey, const Nest &nest) {
  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  return std::ranges::any_of(interval(0, count(accesses)), [&](int access) {
    return accesses[access].isWrite && survey.stride(nest.main, access, nest.path.back()) == Stride::Unit;
  });
}

std::vector<Recipe> interleave(const Survey &survey, const Nest &nest) {
  std::vector<Recipe> recipes;
  for (const bool inRegisters : {true, false}) {
    Writer writer(survey, nest);
    if (nest.path.size() != 2 || !interleaveChains(survey, nest, writer, inRegisters)) break;
    writer.lanes({nest});
    recipes.push_back(writer.recipe);
  }
  if (Writer writer(survey, nest);
      !recipes.empty() && alsoStoresRow(survey, nest) && interleaveChains(survey, nest, writer, true, 2)) {
    writer.add("distribute", {survey.nameOf(nest.path.back())});
    recipes.insert(recipes.begin(), writer.recipe);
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

std::vector<std::string> adviceOnCalls(const Survey &survey, const Nest &nest) {
  std::vector<std::string> advice;
  for (const int leaf : nest.deepest)
    forEachOperation(survey.statementOf(leaf).code.operations, [&](const Operation &each) {
      const MathFunction *function = each.kind == Operation::Kind::Library ? mathFunctionNamed(each.name) : nullptr;
      if (function && function->libmvecSince > 0 && !each.isApproximate &&
          survey.isIndependent(survey.tree.leaves[leaf].loops.back()))
        advice.push_back("approximate(" + each.name + ") would let the call on line " +
                         std::to_string(each.location.line) + " run on vector lanes, within 4 units in the last place");
    });
  return advice;
}

/// The user's own directives have changed its loops, or put stages into them.
bool isBegun(const Survey &survey, const Nest &nest) {
  const int statement = survey.tree.leaves[nest.main].statement;
  const auto hosts = [&](const Placement &placement) { return contains(placement.host.statements, statement); };
  const auto shapes = [](const Directive &each) {
    return !onlyDeclares(each.name) && each.name != "inline" && each.name != "stream";
  };
  return std::ranges::any_of(survey.tree.placements, hosts) ||
         std::ranges::any_of(survey.region.pragmas, [&](const Pragma &other) {
           return other.first <= survey.tree.leaves[nest.leaves.last - 1].statement &&
                  survey.tree.leaves[nest.leaves.first].statement < other.last &&
                  std::ranges::any_of(other.directives, shapes);
         });
}

/// Such a nest gets only the threads and lanes that it lacks.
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
  if (!threaded && free != nest.path.end()) threads.threads("parallel", {survey.nameOf(*free)}, nest, 1);
  const auto hasLanes = [&](int loop) { return survey.tree.loops[loop].vector.has_value(); };
  if (std::ranges::none_of(nest.path, hasLanes)) lanes.lanes({nest});
  Recipe both = threads.recipe;
  both.append(lanes.recipe);
  return {.proposals = {{both, threads.recipe, lanes.recipe}}, .isOwed = true};
}

} // namespace

Choice planNest(const Survey &survey, const Nest &nest) {
  Choice choice{survey.statementsIn(nest.leaves)};
  if (survey.iterations(nest).value_or(LeastIterations) < LeastIterations || !hasClearNames(survey, nest))
    return choice;
  const auto inside = [&survey, nest] { return planStages(survey, nest.leaves, nest.depth + 1); };
  if (survey.offloads) {
    choice.proposals = {tileContraction(survey, nest)};
    if (nest.path.size() > 1 && std::ranges::none_of(nest.path, [&](int loop) {
          return survey.isUnordered(loop, survey.tree.depthOf(loop));
        })) {
      Writer writer(survey, nest);
      const Names loops{survey.nameOf(nest.path.end()[-2]), survey.nameOf(nest.path.back())};
      writer.add("skew", loops);
      writer.add("wavefront", loops);
      choice.proposals.push_back({writer.recipe});
    }
    if (!survey.isUnordered(nest.loop, nest.depth)) choice.otherwise = inside;
    return choice;
  }
  const auto offer = [&](const Proposal &proposal) {
    if (!proposal.empty()) choice.proposals.push_back(proposal);
  };
  offer(tileContraction(survey, nest));
  if (choice.proposals.empty() && !wantsOtherOrder(survey, nest)) choice.advice = adviceFor(survey, nest);
  if (choice.proposals.empty()) offer(tileFactorization(survey, nest));
  if (!survey.isIndependent(nest.loop)) offer(stripsAroundSteps(survey, nest));
  std::ranges::for_each(shearDiagonals(survey, nest), offer);
  std::ranges::for_each(spreadIndependentLoops(survey, nest), offer);
  if (!survey.isIndependent(nest.loop)) {
    offer(peelPivots(survey, nest));
    offer(shareReduction(survey, nest));
    // Where a sum is all that keeps the inner loop serial, its rows side by side beat tiles, or a second pass.
    if (!choice.advice.empty()) offer(interleave(survey, nest));
    offer(distribute(survey, nest));
    std::ranges::for_each(tileWavefronts(survey, nest), offer);
  }
  if (isInnermost(survey.tree, nest.loop)) {
    Writer writer(survey, nest);
    writer.lanes({nest});
    offer({writer.recipe});
  }
  std::ranges::move(adviceOnCalls(survey, nest), std::back_inserter(choice.advice));
  choice.otherwise = inside;
  choice.partsCompete = !survey.isIndependent(nest.loop) || survey.nestsIn(nest.leaves, nest.depth + 1).size() > 1;
  return choice;
}

std::vector<Choice> planPragma(const Survey &survey) {
  const Pragma &pragma = survey.pragma;
  std::vector<int> leaves = interval(0, count(survey.tree.leaves));
  std::erase_if(leaves, [&](int leaf) {
    return !contains(interval(pragma.first, pragma.last), survey.tree.leaves[leaf].statement);
  });
  if (leaves.empty()) return {};
  const Span span{leaves.front(), leaves.back() + 1};
  const std::vector<Nest> nests = survey.nestsIn(span, pragma.depth);
  if (std::ranges::none_of(nests, [&](const Nest &nest) { return isBegun(survey, nest); }))
    return planStages(survey, span, pragma.depth);
  std::vector<Choice> choices;
  for (const Nest &nest : nests) {
    const auto moves = [&](const Placement &placement) {
      return contains(placement.statements, survey.tree.leaves[nest.main].statement);
    };
    if (std::ranges::none_of(survey.tree.placements, moves))
      choices.push_back(isBegun(survey, nest) ? completeNest(survey, nest) : planNest(survey, nest));
  }
  return choices;
}

} // namespace loopweave::autoschedule
