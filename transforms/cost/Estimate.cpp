#include "transforms/cost/Estimate.h"

#include "analysis/dependence/Dataflow.h"
#include "transforms/cost/Core.h"
#include "transforms/cost/Machine.h"
#include "transforms/cost/Traffic.h"

#include <cmath>

namespace loopweave::cost {
namespace {

/// The outermost loops on threads around a leaf.
struct ThreadedLoops {
  int loop = -1;
  double starts = 0, tasks = 1, imbalance = 0;
  bool isSerial = false; ///< The work is below its threshold.

  double speedup(double cores) const {
    if (loop < 0 || isSerial) return 1;
    const double busy = std::min(cores, tasks), idle = 1 - 1 / busy;
    return std::max(tasks / (tasks / busy + (tasks > cores ? idle / 2 : 0)) / (1 + imbalance * idle), 1.0);
  }
};

ThreadedLoops threadsOf(const Plan &plan, const LeafProfile &leaf, const Sizes &sizes) {
  ThreadedLoops threads;
  auto level = std::ranges::find_if(leaf.levels, &LevelProfile::parallel);
  if (level == leaf.levels.end()) return threads;
  const Loop &loop = plan.loops[level->loop];
  threads.loop = level->loop;
  threads.starts = level->runs;
  threads.imbalance = loop.isDynamic ? 0 : std::min(level->imbalance, 1.0);
  threads.isSerial =
      loop.threshold && iterationsOf(loop.threshold->boxes, sizes) < static_cast<double>(loop.threshold->least);
  for (; level != leaf.levels.end() && level->parallel; ++level) threads.tasks *= level->trips;
  return threads;
}

void charge(Estimate &estimate, int statement, const Cycles &cycles) {
  estimate.cycles = estimate.cycles + cycles;
  estimate.byStatement[statement] = estimate.byStatement[statement] + cycles;
}

double allocationCycles(double bytes) {
  constexpr double Recycled = 1 << 20, Clearing = 1.0 / 16;
  return machine::Allocation + bytes * (bytes > Recycled ? machine::FreshPages : Clearing);
}

void addAllocations(const Region &region, const Plan &plan, const TrafficModel &traffic, Estimate &estimate) {
  for (const auto &[storage, bytes] : traffic.touched()) {
    const auto [variable, buffer] = storage;
    if (buffer < 0 ? !region.variables[variable].allocation
                   : std::ranges::all_of(
                         plan.buffers[buffer].axes,
                         [](const BufferAxis &axis) { return constantOf(axis.size).has_value(); }) &&
                         bytes <= limits::StackBytes)
      continue;
    estimate.allocated += bytes;
    const auto first =
        std::ranges::find_if(region.statements, [&](const Statement &each) { return touches(each, variable); });
    const double cycles = allocationCycles(bytes);
    charge(estimate, static_cast<int>(first - region.statements.begin()), {cycles, cycles, cycles});
  }
}

} // namespace

CostModel::CostModel(const Region &region, const Plan &plan) : region(region), plan(plan) {
  for (const Leaf &leaf : plan.leaves) profilers.emplace_back(region, plan, leaf);
}

std::vector<LeafProfile> CostModel::profilesAt(const Sizes &sizes) const {
  std::vector<LeafProfile> leaves;
  leaves.reserve(profilers.size());
  for (const Profiler &profiler : profilers) leaves.push_back(profiler.at(sizes));
  return leaves;
}

Estimate CostModel::at(const Sizes &sizes) const {
  const std::vector<LeafProfile> leaves = profilesAt(sizes);
  const TrafficModel traffic(leaves);
  const std::vector<double> level2 = traffic.bytesInto(static_cast<double>(region.target.level1Bytes)),
                            level3 = traffic.bytesInto(static_cast<double>(region.target.level2Bytes)),
                            memory = traffic.bytesInto(machine::Level3Bytes);
  Estimate estimate;
  std::set<int> started;
  for (int index = 0; index < count(leaves); index++) {
    if (leaves[index].instances == 0) continue;
    const CoreTime core = coreTimeOf(region, leaves[index]);
    const ThreadedLoops threads = threadsOf(plan, leaves[index], sizes);
    const double caches = std::max(level2[index] / machine::Level2Bandwidth, level3[index] / machine::Level3Bandwidth);
    const double starts = threads.loop >= 0 && started.insert(threads.loop).second ? threads.starts : 0;
    const auto cyclesOn = [&](double cores) {
      constexpr double Overlap = 0.3; // Of the shorter time, this much is not hidden behind the longer.
      const double speedup = threads.speedup(cores), channels = std::min(speedup, 1.25 * std::sqrt(speedup));
      const double computing = core.cycles / speedup;
      const double moving = std::max(caches / speedup, memory[index] / machine::MemoryBandwidth / channels);
      return std::max(computing, moving) + Overlap * std::min(computing, moving) +
             starts * (cores == 1 || threads.isSerial ? machine::SerialTeamStart : machine::TeamStart);
    };
    charge(estimate, plan.leaves[index].statement,
           {cyclesOn(1), cyclesOn(machine::UsualCores), cyclesOn(machine::ManyCores)});
    estimate.bytes += memory[index];
    estimate.work += core.cycles;
    estimate.span += core.cycles / (threads.isSerial ? 1 : threads.tasks);
    estimate.scalarWork += core.onLanes ? 0 : core.cycles;
    estimate.waitingWork += core.waits ? core.cycles : 0;
    estimate.cacheCycles += caches;
    estimate.isUncertain |= leaves[index].work.isUncertain;
  }
  double touched = 0;
  for (const auto &[storage, bytes] : traffic.touched()) touched += storage.second < 0 ? bytes : 0;
  estimate.bytes = std::max(estimate.bytes, touched);
  addAllocations(region, plan, traffic, estimate);
  return estimate;
}

double iterationsOf(const std::vector<std::vector<isl::pw_aff>> &boxes, const Sizes &sizes) {
  double total = 0;
  for (const std::vector<isl::pw_aff> &box : boxes) {
    double points = 1;
    for (const isl::pw_aff &extent : box) points *= evaluate(extent, sizes);
    total += points;
  }
  return total;
}

} // namespace loopweave::cost
