// Which buffers the threads of a block share, and how their rows lie in shared memory.
#include "analysis/model/Limits.h"
#include "transforms/lower/Device.h"
#include "transforms/lower/Shape.h"

namespace loopweave {

std::set<int> sharedBuffers(const Region &region, const Plan &plan, const DevicePlan &device) {
  std::set<int> shared;
  for (const Leaf &leaf : plan.leaves)
    for (int access = 0; access < count(leaf.routes); access++) {
      const Route &route = leaf.routes[access];
      if (route.buffer < 0 || device.registers.contains(route.buffer)) continue;
      const Buffer &buffer = plan.buffers[route.buffer];
      const bool threadsWrite = threadLoopOf(plan, leaf) >= 0 && route.accumulators.empty() &&
                                plan.statementOf(region, leaf).accesses[access].isWrite;
      if (kernelOf(plan, buffer) >= 0 && !belongsToThread(plan, buffer) &&
          (threadsWrite || !buffer.isScalar() || buffer.pointsOf >= 0))
        shared.insert(route.buffer);
    }
  return shared;
}

void padSharedRows(const Region &region, const Plan &plan, DevicePlan &device) {
  constexpr std::int64_t AllBanks = 128, WidestLoad = 16, ThreadsOwn = 16;
  std::map<int, std::int64_t> used; // By kernel.
  for (const int index : device.shared)
    used[kernelOf(plan, plan.buffers[index])] +=
        constantBytes(region, plan, plan.buffers[index]).value_or(0) + CacheLine;
  for (const int index : device.shared) {
    const Buffer &buffer = plan.buffers[index];
    const std::optional<std::int64_t> total = constantBytes(region, plan, buffer);
    if (!total || buffer.axes.size() < 2 || buffer.pointsOf >= 0) continue;
    const std::int64_t rows = constantOf(buffer.axes.front().size).value_or(1),
                       bytes = region.variables[buffer.variable].bytes;
    // A short last axis is a thread's own, which loads it in one piece.
    const std::int64_t padding = constantOf(buffer.axes.back().size).value_or(0) <= ThreadsOwn
                                     ? std::max<std::int64_t>(WidestLoad / bytes, 1)
                                     : 1;
    std::int64_t &taken = used.at(kernelOf(plan, buffer));
    if (rows == 1 || *total / rows % AllBanks != 0 ||
        taken + rows * padding * bytes > limits::SharedBytes - 8 * AllBanks)
      continue;
    taken += rows * padding * bytes;
    device.rowPadding[index] = padding;
  }
}

} // namespace loopweave
