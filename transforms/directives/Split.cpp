// split(i, 4):   for i in 0..n   becomes   for io in 0..(n + 3) / 4   for ii in 0..min(4, n - 4 * io)
#include "transforms/directives/Step.h"

#include <bit>

namespace loopweave {

/// As many iterations as fill the first-level cache with what the whole region touches.
static std::int64_t cacheSizedTile(const Step &step, int loop) {
  constexpr std::int64_t Rows = 32; // An iteration that is a loop of unknown length.
  std::int64_t bytes = 0;
  for (const Variable &variable : step.region.variables)
    if (!variable.axes.empty()) bytes += variable.bytes;
  const std::vector<int> &path = step.schedule.leaves[step.schedule.leavesOf(loop).last - 1].loops;
  for (int level = indexOf(path, loop) + 1; level < count(path); level++) {
    const std::optional<std::int64_t> trips = step.schedule.tripCount(path[level]);
    if (!trips || *trips > step.region.target.level1Bytes || bytes > step.region.target.level1Bytes) return Rows;
    bytes *= *trips;
  }
  const auto fitting = static_cast<std::uint64_t>(step.region.target.level1Bytes / std::max<std::int64_t>(bytes, 4));
  return std::max<std::int64_t>(static_cast<std::int64_t>(std::bit_floor(fitting)), 4);
}

void applySplit(Step &step) {
  const std::vector<int> loops = step.loopsOrDefault();
  if (step.directive.arguments.size() < 2) step.choose(cacheSizedTile(step, loops.back()));
  for (const int loop : loops) {
    const std::string name = step.schedule.loops[loop].name;
    const std::vector<std::string> names = step.newNames({name + "o", name + "i"}, {loop});
    const SplitLoops made = step.splitBy(loop, 1);
    step.justMade = step.schedule.loops[made.outer].name = names[0];
    step.schedule.loops[made.inner].name = names[1];
  }
}

} // namespace loopweave
