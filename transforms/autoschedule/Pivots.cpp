// Each step updates a whole table from one of its own rows and columns, as in shortest paths:
//
//     for k:  parallel for i < k:  vector j < k;  j = k;  vector j > k;    i = k;    parallel for i > k
#include "transforms/autoschedule/Patterns.h"

namespace loopweave::autoschedule {

/// Its iterations conflict, but only with the one whose counter is that of the outer loop.
static bool meetsOnlyAt(const Survey &survey, int loop, int outer) {
  const Schedule &tree = survey.tree;
  const int depth = tree.depthOf(loop);
  bool any = false;
  for (const int a : leavesIn(tree.leavesOf(loop)))
    for (const int b : leavesIn(tree.leavesOf(loop))) {
      const isl::map pairs = carriedAt(tree, dependencesWithin(survey.flow, tree, a, b, depth), depth);
      const isl::set both = flatten(pairs);
      const int position = tree.positionOf(tree.leaves[a], loop);
      const isl::pw_aff pivot = dimension(rank(both), tree.positionOf(tree.leaves[a], outer));
      if (!both.is_subset(pivot.eq_set(dimension(rank(both), position))
                              .unite(pivot.eq_set(dimension(rank(both), rankIn(pairs) + position)))))
        return false;
      any |= !pairs.is_empty();
    }
  return any;
}

Proposal peelPivots(const Survey &survey, const Nest &nest) {
  if (nest.path.size() != 3 || perfectNest(survey.tree, nest.loop).size() < 2 ||
      std::ranges::any_of(nest.path,
                          [&](int loop) { return survey.isShort(loop) || survey.tree.loops[loop].width > 1; }) ||
      !meetsOnlyAt(survey, nest.path[1], nest.loop))
    return {};
  const std::string step = survey.nameOf(nest.loop), row = survey.nameOf(nest.path[1]),
                    column = survey.nameOf(nest.path[2]);
  Writer writer(survey, nest);
  if (!survey.isIndependent(nest.path[2])) writer.add("peel", {column, step});
  writer.add("vectorize", {column});
  writer.add("peel", {row, step});
  writer.threads("parallel", {row}, survey.nestAt(nest.path[1]), 4);
  return {writer.recipe};
}

} // namespace loopweave::autoschedule
