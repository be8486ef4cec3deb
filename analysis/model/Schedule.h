// The loop tree that directives edit. Like the Region it is flat: leaves stand in order and list the loops around
// them, and the leaves of one loop are neighbours.
#pragma once

#include "analysis/model/Region.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

#include <map>

namespace loopweave {

/// Holds if the boxes together have at least so many points.
struct WorkThreshold {
  std::vector<std::vector<isl::pw_aff>> boxes; ///< The extents of each, as functions of the parameters.
  std::int64_t least = 0;
};

/// A fused loop keeps its nest's counters, so `width` is above 1 and `y * w + x` never reaches isl. Splitting it adds a
/// *cut* loop with the same counters: they name a point, and the leaf runs in whichever tile holds that point. All that
/// the judge knows of the tiles is that they are runs of consecutive points. A split by a run-time size cuts any loop.
struct Loop {
  std::string name = {}; ///< Empty for the lanes and copies that `vectorize` and `unroll` make.
  int width = 1;
  int family = -1; ///< Shared by the copies that distribution makes.
  int group = -1;  ///< Shared by a fused loop and the loops that cut it.

  std::int64_t cutPoints = 0; ///< For a cut loop: the points in one tile.
  /// Set if that is a parameter. The loop then has one counter, and `cutPoints` is 1.
  std::string cutParameter = {};
  /// For a cut loop: bounds the difference in the first counter within a tile. A constant, or a parameter that is
  /// worked out from `rowLength`, the extents of the other counters.
  std::optional<isl::pw_aff> rowSpan = {};
  std::vector<isl::pw_aff> rowLength = {};
  std::string rowSpanName = {};

  std::int64_t tileSize = 0; ///< For the inner loop of a split: its iterations in a full tile.
  int tileFamily = -1;       ///< The family of the outer loop of that split.

  std::optional<Directive> parallel = {}, vector = {}, unrolled = {}; ///< What asked for each.
  std::optional<Directive> gpuBlocks = {}, gpuThreads = {};
  std::int64_t lanes = 0;
  /// The variables that pass from each lane of this vector loop to the next. Accesses to them keep their order.
  std::vector<int> carried = {};
  bool jammed = false;
  bool padded = false; ///< A partial tile of this vector loop runs all its lanes. The spare ones repeat the last.
  std::optional<InheritedOpenMP> inherited = {};
  std::optional<WorkThreshold> threshold = {}; ///< Its threads start only if this holds.
  bool isDynamic = false;                      ///< They take its iterations one at a time, as they become free.
  std::vector<LoopHint> hints = {};

  void takeThreadsOf(const Loop &other) {
    parallel = other.parallel, inherited = other.inherited, threshold = other.threshold, isDynamic = other.isDynamic;
  }
  bool isCut() const { return cutPoints > 0; }
  bool isCutAtRunTime() const { return !cutParameter.empty(); }
  bool hasInheritedThreads() const { return parallel && parallel->name.starts_with("omp"); }
  bool hasUsersLanes() const { return vector && vector->name == "omp simd"; }
  bool onDevice() const { return gpuBlocks || gpuThreads; }
  /// What makes its iterations run in no particular order, if anything does.
  const std::optional<Directive> &concurrency() const {
    return parallel ? parallel : gpuBlocks ? gpuBlocks : gpuThreads ? gpuThreads : vector;
  }
};

/// Where one access of a leaf goes. The sets and maps are on the leaf's points, `[instance..., counters...]`.
struct Route {
  int buffer = -1;                    ///< -1 for the user's own variable.
  std::optional<isl::map> cells = {}; ///< `{ [point] -> [cell of the buffer] }`, before origins and folding.
  /// These points need a value that the buffer never held. A read takes it from the variable. A write that may keep the
  /// old value, or updates it, copies it into the buffer first.
  std::optional<isl::set> outside = {};
  bool fromStart = false; ///< All those values are the one that the variable starts with, so it need not exist.
  bool fetched = false;   ///< For a read: its statement's write has copied that value into the buffer.
  std::optional<isl::set> owner = {}; ///< These points also write the variable.
  std::vector<int> accumulators = {}; ///< Outermost first; the access goes to the last.
  bool wraps = false;                 ///< A reordered signed reduction, carried out in the unsigned type.
  /// How a store bypasses the cache. `Lines` may be held back to the end of its vector loop.
  enum class Streaming : std::uint8_t { No, Elements, Lines } streaming = Streaming::No;
  std::int64_t streamsFrom = 0; ///< It does so only if the region stores this many bytes to the variable.
};

struct Leaf {
  int statement = -1;
  std::vector<int> loops;         ///< Outermost first.
  isl::map counters;              ///< `{ [instance] -> [counters] }`; one-to-many where work is recomputed.
  int scope = -1;                 ///< Where it is recomputed: the loop for each iteration of which an instance may run.
  std::vector<Route> routes = {}; ///< One for each access, once storage is chosen.

  isl::set points() const { return flatten(counters); }
};

/// Leaves `[first, last)`.
struct Span {
  int first = 0, last = 0;
};

struct LoopTree {
  std::vector<Loop> loops;
  std::vector<Leaf> leaves;

  int addLoop(Loop loop);
  /// The number of counters that the first `depth` loops of a leaf have.
  int counterCount(const Leaf &leaf, int depth) const;
  /// The leaves inside a loop; empty if the loop is no longer in the tree.
  Span leavesOf(int loop) const;
  /// The loops and lone leaves that `span` is made of, at the level inside `depth` loops.
  std::vector<Span> children(Span span, int depth) const;
  /// A parallel loop that is all the body of another shares that one's threads.
  bool joinsTeam(int loop) const;
  /// The number of loops around a loop.
  int depthOf(int loop) const;
  /// The loops in the tree, in the order in which they open.
  std::vector<int> liveLoops() const;
  /// Puts the loops of a leaf into this order; any that are left out must depend on the others.
  void permute(Leaf &leaf, const std::vector<int> &order) const;
  /// The position of a loop's first counter in a leaf.
  int positionOf(const Leaf &leaf, int loop) const;
  /// Gives each run of neighbouring leaves a loop of its own, after leaves have moved or changed loops.
  void separateRuns();
  /// `{ [outer counters..., its own] }` over all the leaves of a loop.
  isl::set iterations(int loop) const;
  /// The most iterations that a loop has at a time, if that is bounded.
  std::optional<std::int64_t> tripCount(int loop) const;
};

/// The number of loops that two leaves, or two statements, share.
int commonDepth(const std::vector<int> &a, const std::vector<int> &b);

/// A loop of the final schedule, named by a directive.
struct LoopReference {
  std::string name;
  std::vector<int> statements; ///< It is around some of these.
  Argument argument;
};

struct Placement {
  std::vector<int> statements; ///< The stage that moves.
  LoopReference host;
  Directive directive;
  bool pulled = false; ///< By the host's own pragma, along with other stages.
};

struct Scoping {
  std::vector<int> statements;
  LoopReference loop;
  Directive directive;
};

struct Caching {
  std::vector<int> variables;
  LoopReference loop;
  Directive directive;
};

struct Streamed {
  int variable = -1;
  std::int64_t leastBytes = 0;
  Directive directive;
};

/// Where the tiles of a split start is known only once its stage is placed. Until then it is an isl parameter.
struct TileOrigin {
  std::string parameter;
  std::map<int, isl::map> counter; ///< For each statement, `{ [instance] -> [the counter that was split] }`.
};

/// A stage that `fuse` has merged into a later one.
struct FusedStage {
  std::vector<int> statements;
  int depth = 0; ///< Source loops around it.
  Directive directive;
};

/// A request to offload, resolved when the loops are final.
struct Offload {
  std::vector<int> statements;
  Directive directive;
  int depth = 0; ///< Loops around its pragma.
};

struct Schedule : LoopTree {
  std::vector<Placement> placements;
  std::vector<Scoping> scopings;
  std::vector<Caching> cachings;
  std::vector<TileOrigin> origins;
  std::vector<FusedStage> fusedStages;
  std::vector<Offload> offloads;
  std::vector<Streamed> streams;
  std::optional<WorkThreshold> threshold; ///< Below it, the original loops run.
};

/// The loops as the user wrote them.
Schedule sourceSchedule(const Region &region);

/// The statement is under an `omp for`, whose threads come from a `parallel` around the region.
bool isSharedByTeam(const Region &region, const Statement &statement);
/// Some statement is, so each thread of that team runs the region's own code.
bool hasTeamOutside(const Region &region);

/// The number of dimensions that the first `depth` loops of a statement have.
int dimensionCount(const Region &region, const Statement &statement, int depth);

} // namespace loopweave
