// How often the loops around one leaf run at given sizes, and how its accesses move along them.
#pragma once

#include "analysis/model/Plan.h"
#include "transforms/cost/Polyhedron.h"
#include "transforms/cost/Work.h"

namespace loopweave::cost {

/// One counter of a leaf.
struct LevelProfile {
  int loop = -1;
  bool parallel = false, vector = false, unrolled = false;
  bool isConstant = false;       ///< A compiler can see that it is short.
  bool isLeftToCompiler = false; ///< Its lanes are the user's own `omp simd`.
  int group = -1;                ///< Shared by the counters of a fused loop and of those that cut it.
  double cutPoints = 0;
  double runs = 0;       ///< How often the loop starts.
  double trips = 0;      ///< Iterations in a run, on average.
  double usualTrips = 0; ///< In a run in the middle of the nest.
  double imbalance = 0;  ///< How much more than the average its longest iteration takes: 1 for a triangle.
};

struct AccessProfile {
  std::pair<int, int> storage; ///< The variable, and its buffer or -1.
  double elementBytes = 0;
  bool isWrite = false, isStreamed = false;
  bool seesEarlierValues = false; ///< It reads what another instance may have stored.
  bool isScalar = false;          ///< It takes no memory. Its cells only tell its lifetimes apart.
  bool isCutAtEdges = false; ///< A test keeps this load from the ends of its row, as in a window padded with zeros.
  bool isDense = true;       ///< The elements along its last axis are neighbours.
  Coordinates centre;        ///< Its cell in the middle of the nest.
  Coordinates spread;        ///< By axis: how far data may move it from there.
  Coordinates sizes;         ///< By axis: the extent of the storage, or infinity.
  std::vector<Coordinates> steps; ///< By level and axis: how far one iteration moves it.

  bool isIrregular() const;
  bool movesAlong(int level) const;
  /// In elements, from one iteration to the next; infinite for another row.
  double stride(int level) const;
};

struct LeafProfile {
  const Statement *statement = nullptr;
  Work work;
  double instances = 0;
  std::vector<LevelProfile> levels;
  std::vector<AccessProfile> accesses;
};

/// Counts by following a fixed choice of paths from the outermost loop inwards, as in Knuth's estimate of a search
/// tree. That is exact for boxes, and close for triangles, diagonals and recomputed borders.
class Profiler {
public:
  Profiler(const Region &region, const Plan &plan, const Leaf &leaf);

  LeafProfile at(const Sizes &sizes) const;

private:
  struct SampledPath {
    Coordinates point;         ///< The counters, and then the instance.
    std::vector<double> trips; ///< By level, as far as it got.
    bool isComplete = false;
  };

  SampledPath descend(Coordinates prefix, const std::function<double(int)> &share, const Sizes &sizes) const;
  /// How many counters of a path come before the first that a stride skips.
  int levelsOnLattice(const Coordinates &point, const Sizes &sizes) const;
  /// Fills in the counts, and returns a path near the middle.
  SampledPath countRuns(LeafProfile &profile, const Sizes &sizes) const;
  /// The middle of the cells that an access may touch at a point, and their spread.
  std::optional<std::pair<Coordinates, Coordinates>> cellAt(int access, const Coordinates &point,
                                                            const Sizes &sizes) const;
  AccessProfile describeAccess(int access, const Coordinates &middle, const Sizes &sizes) const;

  const Region &region;
  const Plan &plan;
  const Leaf &leaf;
  const Statement &statement;
  Polyhedron points;
  std::vector<Polyhedron> cells; ///< By access.
  std::vector<bool> cutAtEdges;  ///< The same.
  std::vector<LevelProfile> levels;
  std::map<int, isl::set> strided; ///< By level: the counters up to it, where they have gaps that `points` lacks.
};

} // namespace loopweave::cost
