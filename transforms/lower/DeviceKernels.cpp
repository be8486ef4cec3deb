// Device loops that lie directly inside each other become one flat loop, so that no compiler has to collapse them and
// the last of them runs over neighbouring threads. The first such run in a kernel is its blocks, the next its threads.
#include "transforms/lower/Device.h"

#include <ranges>

namespace loopweave {
namespace {

bool isChosen(const Loop &loop) { return offloaderOf(loop).name == "gpu" && offloaderOf(loop).arguments.empty(); }

/// The first device loop from `depth` on around any of these leaves.
std::optional<int> deviceLoopIn(const LoopTree &tree, Span span, int depth) {
  for (int leaf = span.first; leaf < span.last; leaf++)
    for (int level = depth; level < count(tree.leaves[leaf].loops); level++)
      if (const int loop = tree.leaves[leaf].loops[level]; tree.loops[loop].onDevice()) return loop;
  return std::nullopt;
}

/// The loops of a copy that stand for the thread loops which update its cache, if it has one for each.
std::vector<int> threadsOfUpdate(const Region &region, const Plan &plan, const Leaf &copy, const Buffer &cache) {
  const Span span = plan.leavesOf(cache.scope);
  const int depth = plan.scopeDepth(cache);
  const auto update =
      std::find_if(plan.leaves.begin() + span.first, plan.leaves.begin() + span.last, [&](const Leaf &leaf) {
        return leaf.statement < count(region.statements) && writes(region.statements[leaf.statement], cache.variable);
      });
  if (update == plan.leaves.begin() + span.last || kernelOf(plan, copy, depth) < 0) return {};
  std::vector<int> found;
  for (const int loop : update->loops | std::views::drop(depth)) {
    if (!plan.loops[loop].onDevice()) continue;
    const auto own = std::find_if(copy.loops.begin() + depth, copy.loops.end(),
                                  [&](int each) { return plan.loops[each].family == plan.loops[loop].family; });
    if (own == copy.loops.end()) return {};
    found.push_back(*own);
  }
  return found;
}

/// The threads that use a cache also fill and empty it. Each takes the elements that it updates, if it has its own.
void shareCopies(const Region &region, Plan &plan) {
  for (Leaf &leaf : plan.leaves) {
    if (leaf.statement < count(region.statements)) continue;
    const Buffer &cache = plan.buffers[std::max(leaf.routes[0].buffer, leaf.routes[1].buffer)];
    const int depth = plan.scopeDepth(cache);
    const bool shared = deviceLoopIn(plan, plan.leavesOf(cache.scope), depth).has_value();
    if (!shared && kernelOf(plan, leaf) < 0) continue;
    const std::vector<int> threads = threadsOfUpdate(region, plan, leaf, cache);
    if (!threads.empty()) {
      std::vector<int> order = leaf.loops;
      std::erase_if(order, [&](int each) { return contains(threads, each); });
      order.insert(order.begin() + depth, threads.begin(), threads.end());
      // A route speaks of the counters by position.
      std::vector<int> positions = interval(0, rankIn(leaf.counters));
      for (const int each : order)
        for (int part = 0; part < plan.loops[each].width; part++)
          positions.push_back(rankIn(leaf.counters) + plan.positionOf(leaf, each) + part);
      for (Route &route : leaf.routes)
        if (route.cells) route.cells = route.cells->apply_domain(selection(count(positions), positions));
      plan.permute(leaf, order);
    }
    for (int level = depth; level < count(leaf.loops); level++) {
      Loop &loop = plan.loops[leaf.loops[level]];
      loop.vector.reset();
      if (shared && (threads.empty() || contains(threads, leaf.loops[level])))
        loop = {.name = loop.name, .family = loop.family, .gpuBlocks = Directive{.name = "gpu"}};
    }
  }
}

/// The variables that have partial results for the iterations of a loop.
std::set<int> reducedIn(const Plan &plan, int loop) {
  std::set<int> variables;
  for (const Buffer &buffer : plan.buffers)
    if (buffer.kind == Buffer::Kind::Accumulator && buffer.scope == loop) variables.insert(buffer.variable);
  return variables;
}

bool joins(const Plan &plan, const std::vector<int> &run, int next) {
  const Loop &first = plan.loops[run[0]], &loop = plan.loops[next];
  const auto isCutUp = [](const Loop &each) { return each.width > 1 && (each.isCut() || each.tileSize > 0); };
  if (!loop.onDevice() || loop.gpuThreads.has_value() != first.gpuThreads.has_value() || isCutUp(first) ||
      isCutUp(loop))
    return false;
  const bool inOwnTile = std::ranges::any_of(run, [&](int each) { return plan.loops[each].family == loop.tileFamily; });
  const bool ownsValues = std::ranges::any_of(plan.buffers, [&](const Buffer &buffer) {
    return buffer.scope == run.back() && buffer.kind != Buffer::Kind::Accumulator;
  });
  return !(inOwnTile && offloaderOf(loop).name == "gpu") && !ownsValues &&
         std::ranges::includes(reducedIn(plan, run[0]), reducedIn(plan, next));
}

void flattenRun(Plan &plan, const std::vector<int> &run) {
  Loop &flat = plan.loops[run[0]];
  for (const int index : run) {
    if (index == run[0]) continue;
    const Loop &inner = plan.loops[index];
    flat.name += inner.name;
    flat.width += inner.width;
    flat.group = count(plan.loops) + run[0];
    flat.tileSize = 0;
    if (inner.vector) flat.vector = inner.vector;
    for (Leaf &leaf : plan.leaves) {
      std::erase(leaf.loops, index);
      for (Route &route : leaf.routes)
        std::erase_if(route.accumulators, [&](int buffer) { return plan.buffers[buffer].scope == index; });
    }
    // Its partial results are those of the first loop now. They stay in the list, with no use, so that numbers hold.
    for (Buffer &buffer : plan.buffers)
      if (buffer.scope == index) buffer.scope = buffer.kind == Buffer::Kind::Accumulator ? -1 : run[0];
  }
}

enum class Level : std::uint8_t { Host, Block, Thread };

void shape(Plan &plan, Span span, int depth, Level level) {
  for (const Span child : plan.children(span, depth)) {
    if (count(plan.leaves[child.first].loops) == depth) continue;
    const int index = plan.leaves[child.first].loops[depth];
    Loop &loop = plan.loops[index];
    if (loop.onDevice() && level == Level::Thread) {
      if (!isChosen(loop))
        refuseOffload(offloaderOf(loop), "would start threads for '" + loop.name + "' inside a GPU thread",
                      {{offloaderOf(loop).location,
                        "blocks go outside threads, and the thread loops directly inside each other"}});
      loop.gpuBlocks.reset();
    }
    if (!loop.onDevice()) {
      shape(plan, child, depth + 1, level);
      continue;
    }
    const Directive directive = offloaderOf(loop);
    if (level == Level::Block && directive.name == "gpu_blocks")
      refuseOffload(directive, "needs its loops directly inside each other, with nothing kept between them",
                    {{directive.location, "reorder(...) can bring them together"}});
    std::vector<int> run{index};
    for (const int next : perfectNest(plan, index)) {
      if (next == index) continue;
      if (!joins(plan, run, next)) break;
      run.push_back(next);
    }
    flattenRun(plan, run);
    const bool threadsInside = deviceLoopIn(plan, child, depth + 1).has_value();
    if (level == Level::Block || directive.name == "gpu_threads" || (directive.name == "gpu" && !threadsInside))
      loop.gpuThreads = directive;
    if (level == Level::Block) loop.gpuBlocks.reset();
    shape(plan, child, depth + 1, loop.gpuThreads ? Level::Thread : Level::Block);
  }
}

} // namespace

void addRegisterTiles(const Dataflow &flow, const Plan &plan, Schedule &schedule) {
  for (const Caching &caching : std::vector(schedule.cachings))
    for (const int variable : caching.variables)
      for (const Leaf &leaf : plan.leaves) {
        const auto named = [&](const std::string &name) {
          return std::ranges::find(leaf.loops, name, [&](int each) { return plan.loops[each].name; });
        };
        const auto thread =
            std::find_if(leaf.loops.rbegin(), leaf.loops.rend(), [&](int each) { return plan.loops[each].onDevice(); });
        if (thread == leaf.loops.rend() || thread == leaf.loops.rbegin() ||
            !writes(flow.region.statements[leaf.statement], variable))
          continue;
        const bool inner = std::ranges::any_of(schedule.cachings, [&](const Caching &other) {
          return contains(other.variables, variable) && named(other.loop.name) >= thread.base() - 1;
        });
        const bool reduced =
            std::ranges::any_of(leaf.routes, [](const Route &route) { return !route.accumulators.empty(); });
        // Only a tile that the thread has written out in full can live in registers.
        const bool small =
            std::all_of(thread.base(), leaf.loops.end(), [&](int each) { return plan.tripCount(each).has_value(); }) &&
            plan.loops[leaf.loops.back()].unrolled;
        if (!inner && !reduced && small)
          schedule.cachings.push_back(
              {{variable}, {plan.loops[*thread].name, {leaf.statement}, caching.loop.argument}, caching.directive});
      }
}

void shapeKernels(const Region &region, Plan &plan) {
  shareCopies(region, plan);
  shape(plan, {0, count(plan.leaves)}, 0, Level::Host);
  // No threads may start inside the user's `omp simd`.
  for (const Leaf &leaf : plan.leaves) {
    bool holdsThreads = false;
    for (const int index : leaf.loops | std::views::reverse) {
      Loop &loop = plan.loops[index];
      if (holdsThreads && loop.vector && loop.vector->name.starts_with("omp")) loop.vector.reset();
      holdsThreads |= loop.onDevice();
    }
  }
}

} // namespace loopweave
