// A buffer of a block, each element of which one thread touches, becomes `[thread][the part that it has]`:
//
//   c[64][64], for 16 x 16 threads   =>   c[256][4][4]
//
// The printer then keeps the block's threads together across barriers, and each declares only its own part.
#include "transforms/lower/Device.h"

namespace loopweave {
namespace {

constexpr std::int64_t MostThreads = 1024, ThreadBytes = 1024;
/// GCC keeps the registers of a block on a stack of 128 KiB, together with its shared memory.
constexpr std::int64_t BlockBytes = 1 << 16;

/// All its work is in thread loops, so that the threads need do nothing alone between them.
bool canRunInStep(const Plan &plan, int kernel) {
  const Span span = plan.leavesOf(kernel);
  const auto isCut = [&](int loop) { return plan.loops[loop].isCut(); };
  return !plan.loops[kernel].gpuThreads &&
         std::all_of(plan.leaves.begin() + span.first, plan.leaves.begin() + span.last, [&](const Leaf &leaf) {
           return threadLoopOf(plan, leaf) >= 0 && std::ranges::none_of(leaf.loops, isCut) &&
                  std::ranges::all_of(leaf.routes, [](const Route &route) { return route.accumulators.empty(); });
         });
}

/// Returns the number of threads, if the buffer has been divided among them.
std::optional<std::int64_t> divideAmongThreads(const Region &region, Plan &plan, int index, std::int64_t &bytesLeft) {
  Buffer &buffer = plan.buffers[index];
  if (std::ranges::any_of(buffer.axes, &BufferAxis::ring)) return std::nullopt;
  struct OwnedAccess {
    Route *route;
    isl::map owner; ///< `{ [point] -> [scope, thread] }`
  };
  std::vector<OwnedAccess> touches;
  std::optional<isl::map> cells; // { [scope, thread] -> [cell] }
  std::optional<std::vector<std::int64_t>> box;
  int outer = 0;
  std::int64_t threads = 1;
  for (Leaf &leaf : plan.leaves)
    for (Route &route : leaf.routes) {
      if (route.buffer != index) continue;
      const int loop = threadLoopOf(plan, leaf), dims = rankIn(leaf.counters), all = dims + rankOut(leaf.counters);
      const std::optional<std::vector<std::int64_t>> own = threadBox(plan, loop);
      if (!own || (box && box != own) || !route.cells.value().is_single_valued()) return std::nullopt;
      box = own;
      outer = plan.counterCount(leaf, plan.scopeDepth(buffer));
      isl::pw_aff thread = constant(all, 0);
      threads = 1;
      for (int part = 0; part < count(*own); part++) {
        thread = thread.scale(islValue((*own)[part])).add(dimension(all, dims + plan.positionOf(leaf, loop) + part));
        threads *= (*own)[part];
      }
      const isl::map owner = concat(slice(all, dims, outer), tupleOf(all, {thread})).intersect_domain(leaf.points());
      touches.push_back({&route, owner});
      include(cells, route.cells->apply_domain(owner));
    }
  if (!cells || threads > MostThreads) return std::nullopt;
  cells = cells->coalesce();
  if (!concat(slice(outer + 1, 0, outer), *cells).is_injective()) return std::nullopt;

  std::vector<BufferAxis> axes{{constant(outer, 0), constant(0, threads), true}};
  std::vector<isl::map> shifts;   // { [scope, thread] -> [minus its first coordinate] }
  std::vector<isl::map> packings; // Close the gaps between a thread's coordinates.
  std::int64_t bytes = region.variables[buffer.variable].bytes;
  for (int axis = 0; axis < count(buffer.axes); axis++) {
    const isl::map values = keepOut(*cells, axis, 1).coalesce();
    const std::optional<isl::pw_aff> least = leastOf(values);
    if (!least) return std::nullopt;
    shifts.push_back(call(isl_map_from_pw_aff, asOnePiece(*least).neg()));
    const isl::set offsets = addOutputs(values, shifts.back()).range();
    const isl::val stride = offsets.project_out_all_params().stride(0);
    packings.push_back(tupleOf(1, {dimension(1, 0).scale_down(stride.is_pos() ? stride : islValue(1)).floor()}));
    const std::optional<std::int64_t> last = ceilingOf(offsets.apply(packings.back()), 0);
    if (!last || *last >= ThreadBytes) return std::nullopt;
    bytes *= *last + 1;
    if (bytes > ThreadBytes) return std::nullopt;
    axes.push_back({constant(outer, 0), constant(0, *last + 1)});
  }
  if (bytes * threads > bytesLeft) return std::nullopt;
  bytesLeft -= bytes * threads;
  for (const OwnedAccess &touch : touches) {
    isl::map moved = keepOut(touch.owner, outer, 1);
    for (int axis = 0; axis < count(shifts); axis++)
      moved =
          concat(moved, addOutputs(keepOut(touch.route->cells.value(), axis, 1), touch.owner.apply_range(shifts[axis]))
                            .apply_range(packings[axis]));
    touch.route->cells = moved.coalesce();
  }
  buffer.axes = axes;
  return threads;
}

} // namespace

int threadLoopOf(const Plan &plan, const Leaf &leaf, int depth) {
  for (int level = 0; level < std::min(depth, count(leaf.loops)); level++)
    if (plan.loops[leaf.loops[level]].gpuThreads) return leaf.loops[level];
  return -1;
}

bool belongsToThread(const Plan &plan, const Buffer &buffer) {
  return threadLoopOf(plan, plan.leaves[plan.leavesOf(buffer.scope).first], plan.scopeDepth(buffer)) >= 0;
}

std::optional<std::vector<std::int64_t>> threadBox(const LoopTree &tree, int loop) {
  const isl::set points = tree.iterations(loop);
  std::vector<std::int64_t> box;
  std::int64_t threads = 1;
  for (int position = rank(points) - tree.loops[loop].width; position < rank(points); position++) {
    const std::optional<std::int64_t> last = ceilingOf(points, position);
    if (!last || *last >= MostThreads || !points.is_subset(nonNegative(dimension(rank(points), position))))
      return std::nullopt;
    threads *= *last + 1;
    if (threads > MostThreads) return std::nullopt;
    box.push_back(*last + 1);
  }
  return box;
}

void keepInRegisters(const Region &region, Plan &plan, DevicePlan &device) {
  std::map<int, std::int64_t> bytesLeft; // By kernel.
  for (int index = 0; index < count(plan.buffers); index++) {
    const int kernel = kernelOf(plan, plan.buffers[index]);
    if (kernel < 0 || !canRunInStep(plan, kernel) || belongsToThread(plan, plan.buffers[index])) continue;
    if (const auto threads =
            divideAmongThreads(region, plan, index, bytesLeft.try_emplace(kernel, BlockBytes).first->second)) {
      device.registers.insert(index);
      device.teams[kernel] = std::max(device.teams[kernel], *threads);
    }
  }
}

} // namespace loopweave
