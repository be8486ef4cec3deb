#include "transforms/cost/Traffic.h"

#include <cmath>

namespace loopweave::cost {
namespace {

/// Accesses that move alike and lie close together, as the taps of a stencil do.
struct TapGroup {
  const AccessProfile *first = nullptr;
  Coordinates low, high;
  int taps = 0;
  bool reads = false, writes = false;
};

std::vector<TapGroup> groupsOf(const LeafProfile &leaf) {
  constexpr double Close = 32;
  std::vector<TapGroup> groups;
  for (const AccessProfile &access : leaf.accesses) {
    if (access.isScalar || access.centre.empty()) continue;
    auto group = std::ranges::find_if(groups, [&](const TapGroup &each) {
      return each.first->storage == access.storage && each.first->steps == access.steps &&
             std::ranges::equal(each.first->centre, access.centre,
                                [](double a, double b) { return std::abs(a - b) <= Close; });
    });
    if (group == groups.end()) group = groups.insert(group, {&access, access.centre, access.centre});
    for (int axis = 0; axis < count(access.centre); axis++) {
      group->low[axis] = std::min(group->low[axis], access.centre[axis] - access.spread[axis] / 2);
      group->high[axis] = std::max(group->high[axis], access.centre[axis] + access.spread[axis] / 2);
    }
    group->taps++;
    (access.isWrite ? group->writes : group->reads) = true;
  }
  return groups;
}

} // namespace

TrafficModel::ByStorage TrafficModel::footprintOf(const LeafProfile &leaf, int level) {
  constexpr double Line = CacheLine, RunStart = 2 * Line;
  ByStorage all;
  for (const TapGroup &group : groupsOf(leaf)) {
    const AccessProfile &access = *group.first;
    double elements = group.taps;
    for (int inner = level; inner < count(leaf.levels); inner++)
      if (access.movesAlong(inner) || access.isIrregular()) elements *= leaf.levels[inner].trips;

    double run = access.isDense ? access.elementBytes : Line, runs = 1;
    bool isContiguous = true;
    for (int axis = count(access.centre) - 1; axis >= 0; axis--) {
      double extent = group.high[axis] - group.low[axis] + 1;
      for (int inner = level; inner < count(leaf.levels); inner++)
        extent += std::abs(access.steps[inner][axis]) * (leaf.levels[inner].trips - 1);
      (isContiguous ? run : runs) *= std::min(extent, access.sizes[axis]);
      isContiguous &= extent > access.sizes[axis] / 2;
    }
    const double held = std::min(runs * std::max(run, Line), elements * std::max(Line, access.elementBytes));
    const double starts = runs > 1 ? std::min(runs, elements) * std::min(run, RunStart) : 0;
    all[access.storage].held += held;
    all[access.storage].moved += held * (group.writes && (group.reads || !access.isStreamed) ? 2 : 1) + starts;
  }
  return all;
}

TrafficModel::TrafficModel(const std::vector<LeafProfile> &leaves) : leaves(leaves) {
  for (const LeafProfile &leaf : leaves) {
    footprints.emplace_back();
    for (int level = 0; level <= count(leaf.levels); level++) footprints.back().push_back(footprintOf(leaf, level));
  }
}

std::vector<int> TrafficModel::neighbours(int leaf, int levels) const {
  std::vector<int> found = interval(0, count(leaves));
  std::erase_if(found, [&](int other) {
    return levels > 0 && (count(leaves[other].levels) < levels ||
                          leaves[other].levels[levels - 1].loop != leaves[leaf].levels[levels - 1].loop);
  });
  return found;
}

TrafficModel::ByStorage TrafficModel::together(const std::vector<int> &some, int level) const {
  ByStorage all;
  for (const int leaf : some)
    for (const auto &[storage, bytes] : footprints[leaf][level])
      all[storage] = {std::max(all[storage].held, bytes.held), std::max(all[storage].moved, bytes.moved)};
  return all;
}

std::vector<double> TrafficModel::bytesInto(double capacity) const {
  constexpr double Usable = 0.8;
  const auto fits = [&](int leaf, int level) {
    double held = 0;
    for (const auto &[storage, bytes] : together(neighbours(leaf, level), level)) held += bytes.held;
    return held <= Usable * capacity;
  };
  std::vector<double> all(leaves.size());
  for (int leaf = 0; leaf < count(leaves); leaf++) {
    int fitting = 0;
    while (fitting < count(leaves[leaf].levels) && !fits(leaf, fitting)) fitting++;
    if (fitting == 0) continue;
    const int level = fitting - 1;
    const std::vector<int> sharing = neighbours(leaf, fitting);
    const ByStorage shared = together(sharing, level);
    for (const auto &[storage, own] : footprints[leaf][level]) {
      double claimed = 0;
      for (const int other : sharing)
        if (const auto found = footprints[other][level].find(storage); found != footprints[other][level].end())
          claimed += found->second.moved;
      all[leaf] += leaves[leaf].levels[level].runs * shared.at(storage).moved * own.moved / claimed;
    }
  }
  return all;
}

std::map<std::pair<int, int>, double> TrafficModel::touched() const {
  std::map<std::pair<int, int>, double> all;
  for (const auto &[storage, bytes] : together(interval(0, count(leaves)), 0)) all[storage] = bytes.held;
  return all;
}

} // namespace loopweave::cost
