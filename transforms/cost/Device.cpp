#include "transforms/cost/Device.h"

#include "transforms/cost/Machine.h"
#include "transforms/cost/Traffic.h"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace loopweave::cost {
namespace {

// An H100. The launch and the memory's bandwidth are those that docs/gpu.md has measured; the rest is assumed.
constexpr double LaunchSeconds = 40e-6;
constexpr double MemoryBandwidth = 3e12, CacheBandwidth = 5e12, LinkBandwidth = 12e9; ///< Bytes in a second.
constexpr double CacheBytes = 50e6, SectorBytes = 32;
constexpr double Hertz = 1.7e9, Lanes = 132 * 128;
constexpr double ThreadsForLane = 4; ///< It takes so many to hide the latency of one operation.
constexpr double Division = 8, LibraryCall = 20, SharedAccess = 4; ///< In plain operations.
/// Of a loop that only data ends.
constexpr int LikelySteps = 100;

struct DeviceEstimate {
  double launches = 0, kernelSeconds = 0, hostSeconds = 0;
  double crossingBytes = 0;
  std::set<int> scattered; ///< The variables of which a warp needs a sector for each thread.

  double transferSeconds() const { return crossingBytes / LinkBandwidth; }
  double seconds() const { return kernelSeconds + hostSeconds + transferSeconds(); }
};

class DeviceModel {
public:
  DeviceModel(const Region &region, const Plan &plan, const DevicePlan &device, const CostModel &host,
              const Sizes &sizes)
      : region(region), plan(plan), device(device), leaves(host.profilesAt(sizes)) {
    const TrafficModel traffic(leaves);
    touched = traffic.touched();
    const std::vector<double> bytes = traffic.bytesInto(CacheBytes);
    const Estimate onHost = host.at(sizes);
    for (int leaf = 0; leaf < count(leaves); leaf++) {
      const int statement = plan.leaves[leaf].statement;
      if (leaves[leaf].instances == 0) continue;
      if (kernelOf(plan, plan.leaves[leaf]) >= 0 || !device.hostStatements.contains(statement))
        addDeviceLeaf(leaf, bytes[leaf]);
      else
        addHostLeaf(leaf, onHost.byStatement.at(statement).usual / machine::Hertz);
    }
    for (const auto &[variable, array] : device.arrays)
      estimate.crossingBytes += touched[{variable, -1}] * (int{array.copiedIn} + int{array.copiedOut});
    estimate.kernelSeconds += estimate.launches * LaunchSeconds;
  }

  DeviceEstimate estimate;

private:
  /// How often the host gets to the outermost loop around a leaf that it does not share with a launch.
  double visits(int index) const {
    const Leaf &leaf = plan.leaves[index];
    double times = 1;
    for (const LevelProfile &level : leaves[index].levels) {
      const Span span = plan.leavesOf(level.loop);
      const bool holdsLaunch = std::any_of(plan.leaves.begin() + span.first, plan.leaves.begin() + span.last,
                                           [&](const Leaf &other) { return kernelOf(plan, other) >= 0; });
      if (!holdsLaunch || level.loop == kernelOf(plan, leaf)) break;
      times *= level.trips;
    }
    return times;
  }

  void addDeviceLeaf(int index, double memoryBytes) {
    const LeafProfile &leaf = leaves[index];
    const int kernel = kernelOf(plan, plan.leaves[index]);
    if (kernel < 0 || launched.insert(kernel).second) estimate.launches += visits(index);
    double threads = 1;
    int across = -1; // The level that runs over neighbouring threads.
    for (int level = 0; level < count(leaf.levels); level++)
      if (plan.loops[leaf.levels[level].loop].onDevice()) threads *= leaf.levels[across = level].trips;

    const Work &work = leaf.work;
    double operations = work.operations + Division * work.divisions + LibraryCall * work.scalarCalls, sectorBytes = 0;
    for (const AccessProfile &access : leaf.accesses) {
      const auto [variable, buffer] = access.storage;
      if (device.shared.contains(buffer)) operations += SharedAccess;
      if (access.isScalar || (buffer >= 0 && !device.buffers.contains(buffer))) continue;
      const double apart =
          across < 0 || access.isIrregular() ? SectorBytes : std::abs(access.stride(across)) * access.elementBytes;
      operations++;
      sectorBytes += std::min(apart, std::max(SectorBytes, access.elementBytes));
      if (across >= 0 && !access.isIrregular() && apart > std::max(SectorBytes, access.elementBytes))
        estimate.scattered.insert(variable);
    }
    estimate.kernelSeconds += std::max({leaf.instances * operations / Hertz / std::min(Lanes, threads / ThreadsForLane),
                                        leaf.instances * sectorBytes / CacheBandwidth, memoryBytes / MemoryBandwidth});
  }

  void addHostLeaf(int index, double seconds) {
    const Statement &statement = *leaves[index].statement;
    const bool interrupts = interruptsOffload(statement);
    estimate.hostSeconds += seconds;
    for (const auto &[variable, array] : device.arrays)
      if (!region.variables[variable].resident && (interrupts || touches(statement, variable)))
        estimate.crossingBytes += visits(index) * touched[{variable, -1}] *
                                  (int{array.written} + int{interrupts || writes(statement, variable)});
  }

  const Region &region;
  const Plan &plan;
  const DevicePlan &device;
  std::vector<LeafProfile> leaves;
  std::map<std::pair<int, int>, double> touched;
  std::set<int> launched;
};

/// The loop that data ends, or -1.
int openLoopOf(const Region &region) {
  const auto ends =
      std::ranges::find_if(region.statements, [](const Statement &each) { return !each.ending().empty(); });
  return ends == region.statements.end() ? -1 : ends->loops.front();
}

Region withLikelySteps(Region region) {
  const int loop = openLoopOf(region);
  for (Statement &statement : region.statements)
    if (contains(statement.loops, loop))
      statement.domain = call(isl_set_upper_bound_si, statement.domain, isl_dim_set, 0, LikelySteps - 1);
  return region;
}

Plan withLikelySteps(Plan plan, const Region &bounded) {
  if (openLoopOf(bounded) < 0) return plan;
  for (Leaf &leaf : plan.leaves)
    if (leaf.statement < count(bounded.statements))
      leaf.counters = leaf.counters.intersect_domain(bounded.statements[leaf.statement].domain);
    else if (commonDepth(leaf.loops, plan.leaves.back().loops) > 0)
      leaf.counters = call(isl_map_upper_bound_si, leaf.counters, isl_dim_out, 0, LikelySteps - 1);
  return plan;
}

std::string figure(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string milliseconds(double seconds) { return figure(seconds * 1e3, 2) + " ms"; }

} // namespace

struct DeviceForecast::Times {
  double original;
  bool isUncertain;
  DeviceEstimate offloaded;
};

DeviceForecast::DeviceForecast(const Region &source, const Region &scheduled, const Plan &plan,
                               const DevicePlan &device)
    : original(withLikelySteps(source)), region(withLikelySteps(scheduled)), plan(withLikelySteps(plan, region)),
      device(device), likely(original.region), onHost(region, this->plan) {}

DeviceForecast::Times DeviceForecast::timesAt(const Sizes &sizes) const {
  const Estimate before = original.model.at(sizes);
  return {before.cycles.usual / machine::Hertz, before.isUncertain,
          DeviceModel(region, plan, device, onHost, sizes).estimate};
}

std::string DeviceForecast::whyHostWins(const Sizes &sizes) const {
  const auto [before, isUncertain, after] = timesAt(sizes);
  if (isUncertain || after.seconds() < before) return "";
  if (after.seconds() - after.transferSeconds() >= before)
    return "the kernels have too little work, or too few threads, to beat the host";
  return "the transfers cost more than the device saves; offload more steps at once, or use resident";
}

std::vector<std::string> DeviceForecast::describe() const {
  const Sizes sizes = likely.at();
  const auto [before, isUncertain, after] = timesAt(sizes);
  const std::string at = cost::describe(original.region, sizes);
  std::vector<std::string> lines{
      "expected" + (at.empty() ? "" : " at " + at) + ": " + milliseconds(after.kernelSeconds) + " for " +
      figure(after.launches, 0) + (after.launches == 1 ? " launch" : " launches") + " and " +
      milliseconds(after.transferSeconds()) + " for " + figure(after.crossingBytes / 1e6, 1) +
      " MB of transfers; the original loops take " + milliseconds(before)};
  for (const int variable : after.scattered)
    lines.push_back("neighbouring threads touch elements of " + region.variables[variable].name +
                    " that lie far apart");
  if (const std::string reason = whyHostWins(sizes); !reason.empty()) lines.push_back(reason);
  return lines;
}

} // namespace loopweave::cost
