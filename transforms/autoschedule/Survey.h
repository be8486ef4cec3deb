// What `auto` knows of the loops under one pragma: strides, dependences and amounts of work.
#pragma once

#include "transforms/autoschedule/PreparedLoops.h"
#include "transforms/cost/Sizes.h"
#include "transforms/schedule/LoopEdits.h"

namespace loopweave::autoschedule {

/// How far an access moves from one iteration of a loop to the next.
enum class Stride : std::uint8_t { None, Unit, Near, Far };

/// A loop with all that is inside it. The loops around it stay as they are.
struct Nest {
  int loop = -1;
  int depth = 0; ///< Loops around it.
  Span leaves;
  std::vector<int> deepest; ///< The leaves with the most long loops, which do nearly all the work.
  int main = -1;            ///< The busiest of those.
  std::vector<int> path;    ///< Its loops, from `loop` inwards.
};

class Survey {
public:
  Survey(const PreparedLoops &prepared, int pragmaIndex, Location location, const cost::LikelySizes &likely,
         const Schedule *changed = nullptr)
      : prepared(prepared), flow(prepared.flow), region(flow.region), target(region.target),
        tree(changed ? *changed : prepared.tree), pragmaIndex(pragmaIndex), pragma(region.pragmas[pragmaIndex]),
        location(std::move(location)), likely(likely) {}

  const PreparedLoops &prepared;
  const Dataflow &flow;
  const Region &region;
  const Target &target;
  const Schedule tree;
  const int pragmaIndex;
  const Pragma &pragma;
  const Location location; ///< Of the word `auto`.
  const cost::LikelySizes &likely;
  bool offloads = false; ///< A bare `gpu` follows the recipes, and spreads the loops that they leave.
  bool keepsRegistersAcrossBarriers = true; ///< Under OpenACC, a thread's values end with its thread loop.

  Nest nestAt(int loop) const;
  /// The nests among these leaves that start inside `depth` loops.
  std::vector<Nest> nestsIn(Span leaves, int depth) const;
  const Statement &statementOf(int leaf) const { return region.statements[tree.leaves[leaf].statement]; }
  std::vector<int> statementsIn(Span leaves) const;
  const std::string &nameOf(int loop) const { return tree.loops[loop].name; }

  std::optional<std::int64_t> trips(int loop) const;
  /// At the likely sizes, in the middle of the nest.
  double likelyTrips(int loop) const;
  /// Too few iterations, whatever the sizes, to fill a vector or to share among threads.
  bool isShort(int loop) const;
  /// Has no loop inside but short ones.
  bool isInnermostLong(int loop) const;
  /// Its bounds, or those of a loop inside it, follow another counter of the nest, as in a triangle.
  bool isUneven(const Nest &nest, int loop) const;

  Stride stride(int leaf, int access, int loop) const;
  /// `{ [how far each subscript moves] }` from one iteration of a loop to the next. It jumps where it wraps around.
  isl::set steps(int leaf, int access, int loop, bool withJumps = false) const;
  /// How many accesses of these leaves have that stride.
  int countStrides(const std::vector<int> &leaves, int loop, Stride wanted) const;

  /// Within one iteration of the first `depth` loops, its iterations may run in any order, reductions aside.
  bool isUnordered(int loop, int depth) const;
  /// The same, and no value passes between them either. Such a loop can move anywhere below `depth`.
  bool isIndependent(int loop, int depth) const;
  bool isIndependent(int loop) const { return isIndependent(loop, tree.depthOf(loop)); }
  /// What the loop holds can move out of the nest, after the statements before it and before the others.
  bool canLeave(const Nest &nest, int loop) const;
  /// An innermost loop that lanes are sure to speed up. With gaps between its elements, the compiler knows better.
  bool suitsLanes(int loop) const;
  /// The same, or one with enough arithmetic to pay for shuffling interleaved elements, or for looking some up.
  bool gainsFromLanes(int loop) const;
  /// It holds something that compilers do not vectorize by themselves.
  bool needsWrittenLanes(int loop) const;
  /// It has none, or only the user's `omp simd`, which a compiler would not honour.
  bool lacksLanes(int loop) const;
  /// It holds a call that would stay scalar.
  bool callsLibrary(int loop) const;

  /// How many serial chains to run side by side. With AVX-512, Clang would load four or more by gathers, which are
  /// slow.
  std::int64_t chains(std::int64_t wanted) const { return target.vectorBytes < 64 ? wanted : 3; }

  /// A rough cost of one instance, in memory accesses.
  int weight(int leaf) const;
  /// The size of the widest element that a leaf stores.
  std::int64_t elementBytes(int leaf) const;
  /// Those of its busiest statement in one run of the nest, if the sizes are bounded.
  std::optional<double> iterations(const Nest &nest) const;
  /// What the deepest leaves together take for one of them, at best.
  double cycles(const Nest &nest) const;
  int weight(const Nest &nest) const;

private:
  bool crosses(int loop, int depth, bool values) const;
  bool allowsLanes(int loop) const;

  mutable std::map<std::tuple<int, int, int>, Stride> strides;
  mutable std::map<std::tuple<int, int, bool>, bool> crossings;
  mutable std::map<int, std::optional<std::int64_t>> tripCounts;
  mutable std::optional<cost::Sizes> likelySizes;
};

inline std::vector<int> leavesIn(Span span) { return interval(span.first, span.last); }

} // namespace loopweave::autoschedule
