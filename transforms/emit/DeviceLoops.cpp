// Prints the loops over blocks and threads with their pragmas, and what the threads of a block share.
#include "transforms/emit/Printer.h"

namespace loopweave {

/// Measured on an H100: a block this small, with several points for each thread, keeps the most loads in flight.
constexpr std::int64_t FewThreads = 128;

/// The most threads that the schedule asks of a block, in whole warps. Fewer, if each would have little to do.
std::int64_t Printer::threadsOfBlock(const ActiveLeaves &active, int depth) const {
  constexpr std::int64_t MostThreads = 1024;
  std::int64_t most = 0;
  bool brief = true;
  for (const ActiveLeaf &live : active)
    for (int level = depth + 1; level < count(live.leaf->loops) && live.leaf->statement < count(region.statements);
         level++) {
      if (!plan.loops[live.leaf->loops[level]].gpuThreads) continue;
      most = std::max(most, plan.tripCount(live.leaf->loops[level]).value_or(FewThreads));
      brief = brief && isBrief(live, level);
    }
  if (brief) most = std::min(most, FewThreads);
  if (const auto team = device->plan.teams.find(active.front().leaf->loops[depth]); team != device->plan.teams.end())
    most = team->second;
  return std::clamp((most + Warp - 1) / Warp * Warp, Warp, MostThreads);
}

Code Printer::inBlock(const ActiveLeaves &active, int depth, const PrintContext &place) {
  const int index = active.front().leaf->loops[depth];
  std::vector<int> shared;
  for (const int buffer : device->plan.shared)
    if (kernelOf(plan, plan.buffers[buffer]) == index) shared.push_back(buffer);
  return withBuffers(shared, place, [&](PrintContext within) {
    within.inBlock = true;
    if (!device->plan.teams.contains(index)) return body(active, depth, within);
    Names names(*this);
    within.teamParts = names.claim("parts");
    Code start("LOOPWEAVE_JOIN_TEAM(" + within.teamParts + ", " + std::to_string(device->plan.teams.at(index)) + ");");
    return teamPragma(place.kernel->hasLanes).append(start.append(body(active, depth, within)).under(""));
  });
}

Code Printer::deviceLoop(const ActiveLeaves &active, int depth, const PrintContext &place,
                         const std::function<Spread(const PrintContext &)> &print) {
  if (active.empty()) return {};
  const int index = active.front().leaf->loops[depth];
  const Loop &self = plan.loops[index];
  Launch how{!place.kernel, self.gpuBlocks.has_value(), self.gpuThreads.has_value(), self.vector.has_value()};
  how.reductions = reductionClauses(index, place);
  how.inTeam = !place.teamParts.empty();
  PrintContext within = place;
  within.inLanes |= how.lanes || options.offload == Options::Offload::OpenACC;
  Kernel kernel;
  if (how.startsKernel) {
    within.kernel = &kernel;
    kernel.hasLanes =
        options.offload == Options::Offload::OpenMP && std::ranges::any_of(active, [&](const ActiveLeaf &live) {
          return std::ranges::any_of(live.leaf->loops, [&](int each) { return plan.loops[each].vector.has_value(); });
        });
    if (how.blocks) kernel.threads = how.threads ? FewThreads : threadsOfBlock(active, depth);
  }
  how.kernelHasLanes = within.kernel->hasLanes;
  Spread spread;
  watchingStack(place, how.needsStack, [&] { return spread = print(within), Code(); });
  if (!how.startsKernel) return launchPragma(options.offload, how).append(spread.body.under(spread.head.text));

  if (!how.threads || spread.fillsBlocks) how.threadCount = kernel.threads;
  if (const std::optional<Range> &range = spread.head.range; range && how.threadCount > 0) {
    const Expr iterations = expressions.subtract(range->to, range->from);
    how.blockCount = expressions.divideUp(iterations, how.threads ? how.threadCount : 1).text;
  }
  for (const int buffer : device->plan.registers)
    if (kernelOf(plan, plan.buffers[buffer]) == index)
      device->remarks.push_back(region.variables[plan.buffers[buffer].variable].name +
                                ": each thread keeps its part in registers");
  device->remarks.push_back("kernel over " + self.name + ": " +
                            (!how.blocks   ? "the threads of one block"
                             : how.threads ? "blocks and threads"
                                           : "blocks of " + std::to_string(how.threadCount) + " threads"));
  return launch(active, withHostNames(active, spread.body, kernel).under(spread.head.text), how, kernel, place);
}

} // namespace loopweave
