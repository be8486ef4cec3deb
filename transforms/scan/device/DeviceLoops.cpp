#include "transforms/scan/device/DeviceLoops.h"

#include "transforms/scan/device/Kernels.h"
#include "transforms/scan/statements/Buffers.h"
#include "transforms/scan/statements/HostNames.h"
#include "transforms/scan/statements/Reductions.h"

namespace loopweave::scan {
namespace {

using namespace ir;

/// Measured on an H100: a block this small, with several points for each thread, keeps the most loads in flight.
constexpr std::int64_t FewThreads = 128;

/// The most threads that the schedule asks of a block, in whole warps. Fewer, if each would have little to do.
std::int64_t threadsOfBlock(const ActiveLeaves &active, int depth, const Context &at) {
  constexpr std::int64_t MostThreads = 1024;
  std::int64_t most = 0;
  bool brief = true;
  for (const ActiveLeaf &live : active)
    for (int level = depth + 1; level < count(live.leaf->loops) && live.leaf->statement < count(at.region.statements);
         level++) {
      if (!at.plan.loops[live.leaf->loops[level]].gpuThreads) continue;
      most = std::max(most, at.plan.tripCount(live.leaf->loops[level]).value_or(FewThreads));
      brief = brief && isBrief(live, level, at);
    }
  if (brief) most = std::min(most, FewThreads);
  const std::map<int, std::int64_t> &teams = at.device().plan.teams;
  if (const auto team = teams.find(active.front().leaf->loops[depth]); team != teams.end()) most = team->second;
  return std::clamp((most + Warp - 1) / Warp * Warp, Warp, MostThreads);
}

void remarkOnKernel(int loop, const Launch &launch, const Context &at) {
  std::vector<std::string> &remarks = at.device().remarks;
  for (const int index : at.device().plan.registers)
    if (const Buffer &buffer = at.plan.buffers[index]; kernelOf(at.plan, buffer) == loop)
      remarks.push_back(at.region.variables[buffer.variable].name + ": each thread keeps its part in registers");
  remarks.push_back("kernel over " + at.plan.loops[loop].name + ": " +
                    (!launch.blocks   ? "the threads of one block"
                     : launch.threads ? "blocks and threads"
                                      : "blocks of " + std::to_string(launch.threadCount) + " threads"));
}

} // namespace

bool isBrief(const ActiveLeaf &live, int depth, const Context &at) {
  constexpr std::int64_t FewTrips = 4;
  std::int64_t trips = 1;
  for (int level = depth + 1; level < count(live.leaf->loops) && trips <= FewTrips; level++)
    trips *= std::min(at.plan.tripCount(live.leaf->loops[level]).value_or(INT_MAX), FewTrips + 1);
  return trips <= FewTrips && !at.statementOf(live).hasOwnLoop;
}

Code inBlock(int loop, const Context &at, const Inside &inside) {
  const DevicePlan &device = at.device().plan;
  std::vector<int> shared;
  for (const int buffer : device.shared)
    if (kernelOf(at.plan, at.plan.buffers[buffer]) == loop) shared.push_back(buffer);
  return withBuffers(shared, at, [&](Context within) {
    within.inBlock = true;
    if (!device.teams.contains(loop)) return inside(within);
    NameScope names(at.globals.taken);
    within.teamParts = name(names.claim("parts"));
    const Code start = evaluate(invoke("LOOPWEAVE_JOIN_TEAM", {within.teamParts, device.teams.at(loop)}));
    return codeOf(DeviceTeam{start + inside(within), at.kernel->hasLanes});
  });
}

Code deviceLoop(const ActiveLeaves &active, int depth, const Context &at,
                const std::function<Spread(const Context &)> &build) {
  if (active.empty()) return {};
  const int index = active.front().leaf->loops[depth];
  const Loop &self = at.plan.loops[index];
  Launch launch{!at.kernel, self.gpuBlocks.has_value(), self.gpuThreads.has_value(), self.vector.has_value()};
  launch.reductions = reductionClauses(index, at);
  launch.inTeam = bool(at.teamParts);
  Context within = at;
  within.inLanes |= launch.lanes || !at.isOpenMP();
  Kernel kernel;
  if (launch.startsKernel) {
    within.kernel = &kernel;
    kernel.hasLanes = at.isOpenMP() && std::ranges::any_of(active, [&](const ActiveLeaf &live) {
                        return at.isUnder(live, &Loop::vector);
                      });
    if (launch.blocks) kernel.threads = launch.threads ? FewThreads : threadsOfBlock(active, depth, at);
  }
  launch.kernelHasLanes = within.kernel->hasLanes;
  const auto [head, body, fillsBlocks] = build(within);
  if (!launch.startsKernel) return codeOf(DeviceCode{launch, body.under(head)});

  if (!launch.threads || fillsBlocks) launch.threadCount = kernel.threads;
  if (head.step == 1 && launch.threadCount > 0)
    launch.blockCount = divideUp(head.to - head.from, launch.threads ? launch.threadCount : 1);
  remarkOnKernel(index, launch, at);
  return launched(active, withHostNames(active, body, within).under(head), launch, kernel, at);
}

} // namespace loopweave::scan
