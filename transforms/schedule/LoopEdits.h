// Changes to the shape of a loop tree that several directives, and lowering, have in common.
#pragma once

#include "analysis/dependence/Dataflow.h"
#include "analysis/dependence/Order.h"

namespace loopweave {

struct SplitLoops {
  int outer = -1, inner = -1;
};

/// `for i` becomes `for outer` over tiles and `for inner` over `size` iterations, both with the old name. Threads go to
/// the outer loop, lanes and unrolling to the inner one.
SplitLoops splitLoop(Schedule &schedule, int loop, std::int64_t size);
/// The same for a size that is this parameter.
SplitLoops cutLoop(Schedule &schedule, int loop, const std::string &size);

/// Makes one loop of loops that lie directly inside each other. Leaves outside the last keep loops of their own.
int collapseLoops(LoopTree &tree, const std::vector<int> &nest);

/// Turns a fused loop and its cuts into loops of one counter each, which every directive can work on. That takes rows
/// of a constant length; returns whether the loop has one counter now.
bool linearize(Schedule &schedule, int loop);

/// Moves a loop below the loops inside it, except those that `staysInside`.
void sinkLoop(LoopTree &tree, int loop, const std::function<bool(const Loop &)> &staysInside);

/// Replaces one counter of a leaf by a function of all its counters.
void setCounter(Leaf &leaf, int position, const isl::pw_aff &value);
void reverseLoop(LoopTree &tree, int index);
/// In one leaf, the counter of `loop` becomes itself plus `factor` times that of `other`.
void shearLeaf(LoopTree &tree, int leaf, int loop, int other, std::int64_t factor);
/// Adds a loop of one counter to a leaf, at `level`.
void insertLoop(const LoopTree &tree, Leaf &leaf, int level, int loop, const isl::pw_aff &value);

/// Fixes where the tiles of these leaves start: at the least value for each choice of the counters at `positions`.
void settleOrigins(const std::vector<TileOrigin> &origins, const std::vector<Leaf *> &leaves,
                   const std::vector<int> &positions);
/// The same over the whole nest, for the splits that concern any of these statements.
void settleOrigins(Schedule &schedule, const std::vector<int> &statements);

/// The dependences from leaf `a` to leaf `b` within one iteration of their first `depth` loops.
LeafPairs dependencesWithin(const Dataflow &flow, const LoopTree &tree, int a, int b, int depth);
bool dependsWithin(const Dataflow &flow, const LoopTree &tree, Span from, Span to, int depth);

/// The body of a loop as groups of leaves that can each have a copy of the loop, in an order in which they can run.
std::vector<std::vector<int>> separableParts(const Dataflow &flow, const LoopTree &tree, int loop);
/// Gives each group a copy of the loop.
void distributeLoop(LoopTree &tree, int loop, const std::vector<std::vector<int>> &groups);

/// The loops that lie directly and alone inside each other, starting with `loop`.
std::vector<int> perfectNest(const LoopTree &tree, int loop);
/// Has no loop inside, the copies that `unroll` jams aside.
bool isInnermost(const LoopTree &tree, int loop);

} // namespace loopweave
