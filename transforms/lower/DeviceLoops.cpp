// Chooses the loops of a bare `gpu`: in each nest, the outermost ones that carry no dependence.
#include "analysis/dependence/Promises.h"
#include "transforms/lower/Device.h"

namespace loopweave {
namespace {

enum class Carries : std::uint8_t { Nothing, ScalarReduction, ArrayReduction, Dependence };

class Chooser {
public:
  Chooser(const Dataflow &flow, Schedule &schedule, const Offload &offload, bool placed)
      : flow(flow), region(flow.region), schedule(schedule), offload(offload), placed(placed) {}

  void visit(Span span, int depth) {
    for (const Span child : schedule.children(span, depth)) {
      const std::vector<int> &path = schedule.leaves[child.first].loops;
      if (count(path) == depth) continue;
      if (depth < offload.depth || hasDeviceLoop(child, depth)) {
        visit(child, depth + 1);
      } else if (wanted(span, child, depth) && !spread(path[depth])) {
        visit(child, depth + 1);
      }
    }
  }

private:
  bool moves(int statement) const {
    return std::ranges::any_of(schedule.placements,
                               [&](const Placement &each) { return contains(each.statements, statement); });
  }

  bool hasDeviceLoop(Span span, int depth) const {
    for (int leaf = span.first; leaf < span.last; leaf++)
      for (int level = depth; level < count(schedule.leaves[leaf].loops); level++)
        if (schedule.loops[schedule.leaves[leaf].loops[level]].onDevice()) return true;
    return false;
  }

  /// A stage placed in a block shares out its work among the threads that its host has there.
  bool wanted(Span parent, Span child, int depth) const {
    const Leaf &leaf = schedule.leaves[child.first];
    const bool moved = moves(leaf.statement);
    if (kernelOf(schedule, leaf, depth) >= 0) return placed && moved && hasDeviceLoop(parent, depth);
    if (moved) return placed && (hasDeviceLoop(parent, depth) || contains(offload.statements, leaf.statement));
    return offload.directive.arguments.empty() && std::ranges::any_of(interval(child.first, child.last), [&](int each) {
             return contains(offload.statements, schedule.leaves[each].statement);
           });
  }

  Carries reductionBetween(int a, int b, int depth) const {
    const int first = schedule.leaves[a].statement, second = schedule.leaves[b].statement;
    Carries found = Carries::Nothing;
    for (const Access &x : region.statements[first].accesses)
      for (const Access &y : region.statements[second].accesses) {
        if (x.variable != y.variable || !x.isWrite || !y.isWrite || !commute(region, x, y)) continue;
        const isl::map same =
            equalAt(x.cells.apply_range(y.cells.reverse()), 0, flow.webs[flow.webOf(first, x.variable)].depth);
        if (carriedAt(schedule, pairsOf(schedule, a, b, same), depth).is_empty()) continue;
        const Leaf &leaf = schedule.leaves[a];
        const isl::map cells =
            keepOut(leaf.counters, 0, schedule.counterCount(leaf, depth)).reverse().apply_range(x.cells);
        found = std::max(found, cells.is_single_valued() ? Carries::ScalarReduction : Carries::ArrayReduction);
      }
    return found;
  }

  /// Each iteration can have a copy of this local: none of its values enters or leaves one.
  bool isPrivateTo(int loop, int variable) const {
    if (region.variables[variable].localDepth < 0) return false;
    const Span span = schedule.leavesOf(loop);
    const auto leavesOf = [&](int statement) {
      std::vector<int> found = interval(span.first, span.last);
      std::erase_if(found, [&](int leaf) { return schedule.leaves[leaf].statement != statement; });
      return found;
    };
    for (const Flow &each : flow.flows) {
      if (flow.variableOf(each) != variable || flow.isRepeat(each)) continue;
      const std::vector<int> writers = leavesOf(each.writer), readers = leavesOf(each.reader);
      if (writers.empty() != readers.empty()) return false;
      for (const int a : writers)
        for (const int b : readers) {
          const isl::map pairs = pairsOf(schedule, a, b, each.seen.reverse()).counters;
          const int counters = schedule.counterCount(schedule.leaves[a], schedule.depthOf(loop) + 1);
          if (!pairs.is_subset(equalAt(pairs, 0, counters))) return false;
        }
    }
    return true;
  }

  /// What the loop seems to carry from one leaf to the other need not hold it back: the user's own OpenMP vouches for
  /// it, or it lies in locals, such as those at the top of a callee, that each iteration can have for itself.
  bool isNoObstacle(int loop, int a, int b) const {
    const int first = schedule.leaves[a].statement, second = schedule.leaves[b].statement;
    const isl::map dependences = promises.unpromised(first, second, flow.dependences(first, second));
    const auto isCarried = [&](const isl::map &pairs) {
      return !carriedAt(schedule, pairsOf(schedule, a, b, pairs.intersect(dependences)), schedule.depthOf(loop))
                  .is_empty();
    };
    if (isCarried(tiedByEffects(region, first, second))) return false;
    for (const auto &[x, from] : flow.blocksIn(first))
      for (const auto &[y, to] : flow.blocksIn(second)) {
        if (x->variable != y->variable || !(x->isWrite || y->isWrite) || commute(region, *x, *y)) continue;
        const int web = flow.webOf(first, x->variable);
        if (web == flow.webOf(second, x->variable) &&
            isCarried(equalAt(from.apply_range(to.reverse()), 0, flow.webs[web].depth)) &&
            !(flow.webs[web].movable && isPrivateTo(loop, x->variable)))
          return false;
      }
    return true;
  }

  Carries carriedBy(int loop) const {
    const Span span = schedule.leavesOf(loop);
    const int depth = schedule.depthOf(loop);
    Carries found = Carries::Nothing;
    for (int a = span.first; a < span.last; a++)
      for (int b = span.first; b < span.last; b++) {
        if (!carriedAt(schedule, dependencesWithin(flow, schedule, a, b, depth), depth).is_empty() &&
            !isNoObstacle(loop, a, b))
          return Carries::Dependence;
        found = std::max(found, reductionBetween(a, b, depth));
      }
    return found;
  }

  /// Returns whether the nest that starts at this loop has gone to the device.
  bool spread(int loop) {
    std::vector<int> nest = perfectNest(schedule, loop);
    nest.erase(std::ranges::find_if(nest, [&](int each) { return schedule.loops[each].unrolled.has_value(); }),
               nest.end());
    const Carries outermost = nest.empty() ? Carries::Dependence : carriedBy(loop);
    if (outermost == Carries::Dependence) return false;
    if (outermost == Carries::ArrayReduction &&
        (std::any_of(nest.begin() + 1, nest.end(), [&](int each) { return carriedBy(each) == Carries::Nothing; }) ||
         kernelOf(schedule, schedule.leaves[schedule.leavesOf(loop).first]) >= 0))
      return false;
    nest.erase(std::find_if(nest.begin() + 1, nest.end(), [&](int each) { return carriedBy(each) > outermost; }),
               nest.end());
    for (const int each : nest)
      schedule.loops[each].gpuBlocks = Directive{.name = "gpu", .location = offload.directive.location};
    if (outermost == Carries::Nothing) putContiguousLast(nest);
    return true;
  }

  /// Neighbouring threads should store to neighbouring addresses. Loops that other directives name stay in their order.
  void putContiguousLast(const std::vector<int> &nest) {
    const auto isPlain = [&](int each) {
      return schedule.loops[each].width == 1 && schedule.loops[each].tileSize == 0;
    };
    if (!schedule.placements.empty() || !schedule.cachings.empty() || !schedule.scopings.empty() ||
        !std::ranges::all_of(nest, isPlain))
      return;
    const Span span = schedule.leavesOf(nest[0]);
    const Leaf &last = schedule.leaves[span.last - 1];
    for (const Access &access : region.statements[last.statement].accesses) {
      const Variable &variable = region.variables[access.variable];
      if (!access.isWrite || variable.axes.size() < 2 || variable.localDepth >= 0) continue;
      const isl::map rows = last.counters.reverse().apply_range(keepOut(access.cells, 0, count(variable.axes) - 1));
      const auto staysInRow = [&](int each) {
        std::vector<int> others = interval(0, rankIn(rows));
        std::erase(others, schedule.positionOf(last, each));
        return rows.apply_domain(selection(rankIn(rows), others)).is_single_valued();
      };
      const auto along = std::ranges::find_if(nest, staysInRow);
      if (along == nest.end() || staysInRow(nest.back())) return;
      for (int leaf = span.first; leaf < span.last; leaf++) {
        std::vector<int> order = schedule.leaves[leaf].loops;
        const auto place = std::ranges::find(order, *along);
        std::rotate(place, place + 1, place + (nest.end() - along));
        schedule.permute(schedule.leaves[leaf], order);
      }
      return;
    }
  }

  const Dataflow &flow;
  const Region &region;
  Schedule &schedule;
  const Offload &offload;
  const bool placed;
  const Promises promises{region, Plan{schedule, {}, {}}};
};

/// With no loop to spread, the outermost one is marked all the same, so that the judge shows what it carries.
void insist(const Region &region, Schedule &schedule, const Offload &offload) {
  // It is plain that a loop which data ends has to stay on the host.
  const auto depthOf = [&](const Leaf &leaf) {
    const bool isInTimeLoop = std::ranges::any_of(region.statements, [&](const Statement &each) {
      return !each.ending().empty() && commonDepth(each.loops, region.statements[leaf.statement].loops) > 0;
    });
    return std::max(offload.depth, int{isInTimeLoop});
  };
  const Leaf *candidate = nullptr;
  for (const Leaf &leaf : schedule.leaves) {
    if (!contains(offload.statements, leaf.statement)) continue;
    if (kernelOf(schedule, leaf) >= 0) return;
    if (count(leaf.loops) > depthOf(leaf) && (!candidate || !region.statements[leaf.statement].effects.empty()))
      candidate = &leaf;
  }
  std::vector<Note> notes;
  for (const int statement : offload.statements)
    if (region.statements[statement].hasOwnLoop && notes.empty())
      notes.push_back({region.statements[statement].code.location, "the loops in this statement cannot be scheduled"});
  if (!candidate) refuseOffload(offload.directive, "comes to nothing: no loop is left to offload", notes);
  schedule.loops[candidate->loops[depthOf(*candidate)]].gpuBlocks = offload.directive;
}

/// The user's own OpenMP gives way to the device, and so do the threads of a diagonal.
void dropHostThreads(Schedule &schedule) {
  for (const Leaf &leaf : schedule.leaves) {
    const int kernel = kernelOf(schedule, leaf);
    if (kernel < 0) continue;
    const Directive &directive = offloaderOf(schedule.loops[kernel]);
    for (const int index : leaf.loops) {
      Loop &loop = schedule.loops[index];
      if (!loop.parallel) continue;
      if ((!loop.hasInheritedThreads() && loop.parallel->name != "wavefront") ||
          (loop.inherited && loop.inherited->orphaned))
        refuseOffload(directive, "cannot share a nest with " + loop.parallel->spelling(),
                      {{loop.parallel->location, "these are threads of the host"}});
      loop.parallel.reset();
    }
  }
}

} // namespace

int kernelOf(const LoopTree &tree, const Leaf &leaf, int depth) {
  for (int level = 0; level < std::min(depth, count(leaf.loops)); level++)
    if (tree.loops[leaf.loops[level]].onDevice()) return leaf.loops[level];
  return -1;
}

int kernelOf(const Plan &plan, const Buffer &buffer) {
  return buffer.scope < 0 ? -1
                          : kernelOf(plan, plan.leaves[plan.leavesOf(buffer.scope).first], plan.scopeDepth(buffer));
}

void chooseDeviceLoops(const Dataflow &flow, Schedule &schedule, bool placed) {
  for (const Offload &offload : schedule.offloads)
    Chooser(flow, schedule, offload, placed).visit({0, count(schedule.leaves)}, 0);
  for (const Offload &offload : schedule.offloads)
    if (placed) insist(flow.region, schedule, offload);
  dropHostThreads(schedule);
}

} // namespace loopweave
