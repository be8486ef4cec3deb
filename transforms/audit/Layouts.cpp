// A buffer that is laid out after the judge must tell values apart just as the storage that was judged does.
#include "analysis/dependence/Capacity.h"
#include "transforms/audit/Audit.h"
#include "transforms/lower/Device.h"

namespace loopweave {
namespace {

bool movesOneToOne(const Region &region, const Plan &judged, const Plan &finished, const Buffer &buffer,
                   const std::vector<Use> &uses) {
  // A subscript that data picks is printed as it stands, on the axis that `sourceAxes` names.
  if (std::ranges::any_of(uses, [](const Use &use) { return !use.route->cells.value().is_single_valued(); }))
    return !buffer.sourceAxes.empty() && !contains(buffer.sourceAxes, -1) &&
           std::ranges::all_of(uses, [&](const Use &use) {
             return elementsOf(region, judged, finished, use)
                 .apply_range(selection(count(buffer.axes), buffer.sourceAxes))
                 .is_equal(use.route->cells.value());
           });
  std::optional<isl::map> moves; // { [lifetime, old cell] -> [lifetime, new cell] }
  for (const Use &use : uses) {
    const Leaf &leaf = finished.leaves[use.leaf];
    const isl::map lifetime = countersOf(leaf).apply_range(lifetimeOf(finished, buffer, leaf));
    include(moves, concat(lifetime, use.route->cells.value())
                       .apply_domain(concat(lifetime, elementsOf(region, judged, finished, use))));
  }
  return !moves || moves->coalesce().is_bijective();
}

/// The thread loops around the uses number their threads alike, and the first axis is that number.
bool firstAxisIsThread(const Plan &plan, const std::vector<Use> &uses) {
  std::optional<isl::map> owners; // { [counters of the thread loop] -> [first coordinate] }
  std::optional<std::vector<std::int64_t>> box;
  for (const Use &use : uses) {
    const Leaf &leaf = plan.leaves[use.leaf];
    const int loop = threadLoopOf(plan, leaf);
    const std::optional<std::vector<std::int64_t>> own = loop < 0 ? std::nullopt : threadBox(plan, loop);
    if (!own || (box && box != own)) return false;
    box = own;
    include(owners, keepIn(keepOut(use.cells, 0, 1), rankIn(leaf.counters) + plan.positionOf(leaf, loop), count(*own)));
  }
  return !owners || owners->coalesce().is_bijective();
}

} // namespace

Fault auditLayout(const Dataflow &flow, const Plan &judged, const Plan &finished, int index, bool inRegisters) {
  Buffer buffer = finished.buffers[index];
  const std::string name = "the buffer for " + flow.region.variables[buffer.variable].name;
  const std::vector<Use> uses = usesOfBuffer(usesOfVariable(flow, finished, buffer.variable), index);
  if (inRegisters) {
    if (!firstAxisIsThread(finished, uses)) return name + " is in registers, and threads share its cells";
    buffer.axes.front().ring = false; // Threads do not wrap around.
  }
  if (!movesOneToOne(flow.region, judged, finished, buffer, uses)) return name + " mixes up its elements";
  if (!holdsLiveCells(finished, buffer, uses)) return name + " is too small";
  return std::nullopt;
}

} // namespace loopweave
