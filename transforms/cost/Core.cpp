#include "transforms/cost/Core.h"

#include "transforms/cost/Machine.h"

#include <cmath>
#include <ranges>

namespace loopweave::cost {
namespace {

/// A leaf as a compiler sees it: one loop that stays a loop, around a straight body of copies and vectors.
class InnerLoop {
public:
  InnerLoop(const Region &region, const LeafProfile &leaf) : region(region), leaf(leaf), work(leaf.work) {
    constexpr double FullyUnrolled = 16;
    for (steady = count(leaf.levels) - 1; steady >= 0; steady--) {
      const LevelProfile &level = leaf.levels[steady];
      if (level.usualTrips < 2 && (level.isConstant || level.trips < 1.5)) continue;
      if (level.vector && vector < 0 && !(level.isLeftToCompiler && work.needsWrittenLanes)) vector = steady;
      if (!level.unrolled && !(level.isConstant && (level.vector || level.usualTrips <= FullyUnrolled))) break;
      body.push_back(steady);
      copies *= level.usualTrips;
    }
    if (vector < 0 && steady >= 0 && !work.needsWrittenLanes && compilerVectorizes()) vector = steady;
    if (!work.fitsLanes()) vector = -1;
  }

  CoreTime time() const {
    const double lanes = vector < 0 ? 1 : std::max(region.target.vectorBytes / work.widestBytes, 1);
    double each = issue(1);
    if (lanes > 1) { // What is left over takes a shorter vector, and then single elements.
      const double trips = leaf.levels[vector].usualTrips, left = std::fmod(trips, lanes);
      const double whole = issue(lanes),
                   rest = leaf.levels[vector].isConstant ? whole : std::max(whole, left * each / 2);
      each = std::min(each, (std::floor(trips / lanes) * whole + (left > 0 ? rest : 0)) / trips);
    }
    if (steady < 0) return {leaf.instances * each, lanes > 1};
    const LevelProfile &loop = leaf.levels[steady];
    constexpr double Overlapped = 48; // The chains of shorter loops run side by side, out of order.
    const double waiting = steady == vector ? 0 : chain() * std::min(loop.usualTrips / Overlapped, 1.0) / copies;
    return {leaf.instances * (std::max(each, waiting) + newRows() / copies) +
                loop.runs * (steady == vector ? machine::VectorLoopStart : machine::LoopStart),
            lanes > 1, waiting > each};
  }

private:
  /// The cycles that an iteration has to wait for the one before.
  double chain() const {
    double longest = 0;
    for (const AccessProfile &store : leaf.accesses)
      for (const AccessProfile &load : leaf.accesses) {
        if (!store.isWrite || !load.seesEarlierValues || store.storage != load.storage ||
            store.centre.size() != load.centre.size())
          continue;
        if (store.isIrregular()) {
          longest = std::max(longest, 1.5 * copies);
        } else if (!store.movesAlong(steady) && !load.movesAlong(steady) && store.centre == load.centre) {
          double terms = 1;
          for (const int level : body) terms *= store.movesAlong(level) ? 1 : leaf.levels[level].usualTrips;
          const bool isSum = leaf.statement->accesses[&store - leaf.accesses.data()].reduction != Reduction::None;
          const double step = region.variables[store.storage.first].isFloating ? machine::FloatLatency : 1;
          longest = std::max(longest, terms * (isSum ? step : std::max(step, work.latency * 0.75)));
        } else if (const double distance = distanceOf(store, load); distance > 0) {
          longest = std::max(longest, (work.latency * 0.75 + machine::StoreToLoad / 2) / distance);
        }
      }
    return longest;
  }

  /// A walk down a long column enters a new page at each step, which no prefetcher follows.
  double newRows() const {
    constexpr double ManyRows = 128, NewPage = 3;
    std::set<int> walked;
    for (const AccessProfile &access : leaf.accesses)
      if (!access.isScalar && access.storage.second < 0 && access.stride(steady) >= ManyRows)
        walked.insert(access.storage.first);
    return leaf.levels[steady].usualTrips > ManyRows ? NewPage * count(walked) : 0;
  }

  /// After how many iterations a load sees a store that moves as it does; 0 if not within a vector.
  double distanceOf(const AccessProfile &store, const AccessProfile &load) const {
    if (store.steps[steady] != load.steps[steady]) return 0;
    for (int distance = 1; distance <= DefaultLanes / 2; distance++)
      if (std::ranges::all_of(interval(0, count(store.centre)), [&](int axis) {
            return load.centre[axis] + distance * load.steps[steady][axis] == store.centre[axis];
          }))
        return distance;
    return 0;
  }

  /// A load of the row that the loop stores to, at another pace, fails a compiler's test for overlap.
  bool overlaps(const AccessProfile &store, const AccessProfile &load) const {
    return store.steps[steady] != load.steps[steady] &&
           std::ranges::all_of(interval(0, count(store.centre)), [&](int axis) {
             return std::abs(store.centre[axis] - load.centre[axis]) <=
                    std::abs(store.steps[steady][axis]) * leaf.levels[steady].usualTrips / 2 -
                        (store.steps[steady][axis] != 0 ? 1 : 0);
           });
  }

  bool compilerVectorizes() const {
    constexpr int MostOverlapTests = 10;
    std::set<int> shared, written;
    for (const AccessProfile &access : leaf.accesses) {
      const Variable &variable = region.variables[access.storage.first];
      if (!access.isScalar && access.storage.second < 0 && !variable.exclusive) {
        shared.insert(access.storage.first);
        if (access.isWrite) written.insert(access.storage.first);
      }
      if (access.isCutAtEdges && access.stride(steady) == 1) return false;
      if (!access.isWrite) continue;
      if (access.isIrregular()) return false;
      const bool isSum = leaf.statement->accesses[&access - leaf.accesses.data()].reduction != Reduction::None;
      for (const AccessProfile &load : leaf.accesses) {
        if (!load.seesEarlierValues || load.storage != access.storage || load.centre.size() != access.centre.size())
          continue;
        if (access.movesAlong(steady) ? distanceOf(access, load) > 0 || overlaps(access, load)
                                      : load.centre == access.centre && (!isSum || variable.isFloating))
          return false;
      }
    }
    return count(written) * count(shared) - count(written) * (count(written) + 1) / 2 <= MostOverlapTests;
  }

  /// The cycles of the memory ports for one access of one vector.
  double portCycles(const AccessProfile &access, double lanes) const {
    constexpr double NearElements = 8;
    if (access.isScalar || access.centre.empty()) return 0;
    if (access.isIrregular()) return lanes > 1 ? lanes : 1;
    double share = 1;
    for (const int level : body)
      if (!access.movesAlong(level) && !(level == vector && lanes > 1)) share /= leaf.levels[level].usualTrips;
    // A compiler keeps in registers what the loop does not move, unless another store might reach it.
    if (steady < 0 || !access.movesAlong(steady)) {
      const bool isKept = access.storage.second >= 0 || copies == 1 || steady == vector;
      if (isKept) return 0;
    }
    const double single = access.isWrite ? 0.7 : 0.4, stride = vector < 0 ? 0 : access.stride(vector);
    if (lanes == 1 || stride == 0) return share * single;
    if (stride <= 1) return share * (access.isWrite ? 1.2 : 0.7) * (stride < 1 ? 2 : 1);
    return share * (stride <= NearElements ? std::min(stride * 1.2, lanes * single * 1.5) : lanes * single * 1.5);
  }

  /// For one instance, or for one vector of them.
  double issue(double lanes) const {
    constexpr double Misprediction = 2;
    double ports = 0;
    for (const AccessProfile &access : leaf.accesses) ports += portCycles(access, lanes);
    const double arithmetic = work.operations / (lanes > 1 ? 2 : 2.5) +
                              work.divisions * machine::Division * (lanes > 1 ? 2 : 1) +
                              (work.scalarCalls + work.vectorCalls) * machine::LibraryCall +
                              (work.branches && lanes == 1 ? Misprediction : 0);
    return std::max({ports, arithmetic, 1 / copies}) + std::min(ports, arithmetic) / 4;
  }

  const Region &region;
  const LeafProfile &leaf;
  const Work &work;
  int steady = -1, vector = -1; ///< Levels.
  std::vector<int> body;        ///< The levels inside `steady` that are written out.
  double copies = 1;            ///< The instances in the body.
};

/// A fused vector loop as one long loop along its last counter, or as the tiles that it has been cut into.
LeafProfile withFlatLanes(LeafProfile leaf) {
  std::vector<LevelProfile> &levels = leaf.levels;
  const auto lanes = std::ranges::find_if(levels | std::views::reverse, &LevelProfile::vector);
  if (lanes == levels.rend() || lanes->group < 0) return leaf;
  std::vector<int> own = interval(0, count(levels));
  std::erase_if(own, [&](int level) { return levels[level].group != lanes->group; });
  int whole = own.front(); // The last counter of the loop that has all the iterations.
  double points = 1, tile = 0;
  for (const int level : own) {
    if (levels[level].loop == levels[own.front()].loop) whole = level;
    if (levels[level].cutPoints > 0) tile = levels[level].cutPoints;
    points *= levels[level].usualTrips;
    levels[level].trips = levels[level].usualTrips = 1;
    levels[level].isConstant = true;
    levels[level].vector = level == own.back();
  }
  const auto setTrips = [&](int level, double trips, bool isConstant) {
    levels[level].trips = levels[level].usualTrips = trips;
    levels[level].isConstant = isConstant;
  };
  setTrips(whole, tile > 0 ? std::max(points / tile, 1.0) : points, false);
  if (tile > 0) setTrips(own.back(), std::min(tile, points), tile <= ShortLoop);
  for (AccessProfile &access : leaf.accesses) access.steps[own.back()] = access.steps[whole];
  for (int level = own.front() + 1; level < count(levels); level++)
    levels[level].runs = levels[level - 1].runs * levels[level - 1].trips;
  return leaf;
}

} // namespace

CoreTime coreTimeOf(const Region &region, const LeafProfile &leaf) {
  return leaf.instances > 0 ? InnerLoop(region, withFlatLanes(leaf)).time() : CoreTime();
}

} // namespace loopweave::cost
