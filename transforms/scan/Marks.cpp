#include "transforms/scan/Marks.h"

#include "analysis/model/Names.h"
#include "transforms/ir/Visit.h"
#include "transforms/scan/Accumulators.h"
#include "transforms/scan/context/Threshold.h"
#include "transforms/scan/device/DeviceLoops.h"
#include "transforms/scan/statements/Accesses.h"
#include "transforms/scan/statements/Buffers.h"
#include "transforms/scan/statements/Computations.h"
#include "transforms/scan/statements/Reductions.h"

namespace loopweave::scan {
namespace {

using namespace ir;

Expr clausesOf(const std::string &written, const Expr &ours = {}) {
  return written.empty() ? ours : ours ? splice({userText(written + " "), ours}) : userText(written);
}

Lanes lanesOf(const ActiveLeaves &active, int index, const Context &at) {
  const Loop &self = at.plan.loops[index];
  const ActiveLeaf &first = active.front();
  Lanes lanes{self.lanes, self.lanes == 0 && self.vector->name.starts_with("omp")};
  if (lanes.areUsers && self.inherited) {
    lanes.clauses = clausesOf(self.inherited->simdClauses);
    lanes.hasSafeLength = namesIn(lanes.clauses).contains("safelen");
  }
  lanes.copiesRegisters = first.leaf->statement >= count(at.region.statements) && at.isUnder(first, &Loop::unrolled);
  if (hasStreams(at.plan)) lanes.longestRow = at.plan.tripCount(first.leaf->loops.back()).value_or(0);
  lanes.directive = *self.vector;
  lanes.carried = self.carried;
  return lanes;
}

bool hasBranch(const Code &code) {
  return freeNames(code).contains("if") || anyStatement(code, [](const Stmt &statement) {
           const auto *instance = statement.as<Instance>();
           return statement.as<If>() || (instance && !instance->atomics.empty());
         });
}

/// How many of the loops from this one on may share its threads.
int mostCollapsed(const ActiveLeaves &active, int depth, const Context &at) {
  const Plan &plan = at.plan;
  const std::vector<int> &path = active.front().leaf->loops;
  int most = at.threadsOnly ? plan.loops[path[depth]].width : 1;
  for (int level = depth + 1; level < commonDepth(path, active.back().leaf->loops); level++, most++) {
    const Loop &inner = plan.loops[path[level]];
    const int first = at.positionOf(active, level);
    const auto reducesHere = [&](const Buffer &buffer) {
      return buffer.kind == Buffer::Kind::Accumulator && buffer.scope == path[level];
    };
    if (!inner.parallel || inner.width > 1 || std::ranges::any_of(plan.buffers, reducesHere) ||
        unflatten(shadows({active.front()}, 0, first + 1)[0], first).is_single_valued())
      break;
  }
  return most;
}

/// The threads of the user's own loop have the mode that they had.
bool needsCallersMode(const ActiveLeaves &active, const InheritedOpenMP &clauses, const Context &at) {
  const auto hadThreads = [&](int loop) {
    return at.region.loops[loop].openmp && at.region.loops[loop].openmp->parallel;
  };
  const auto ranOnThreads = [&](const ActiveLeaf &live) {
    return live.leaf->statement >= count(at.region.statements) ||
           std::ranges::any_of(at.statementOf(live).loops, hadThreads);
  };
  return at.region.usesFloatingPoint && !clauses.orphaned &&
         !(clauses.parallel && std::ranges::all_of(active, ranOnThreads));
}

/// `loop` has all but its threads and its body.
Code onThreads(const ActiveLeaves &active, int depth, For loop, int collapse, const Context &within,
               const Body &inside) {
  const int index = active.front().leaf->loops[depth];
  const Loop &self = within.plan.loops[index];
  const InheritedOpenMP clauses = self.inherited.value_or(InheritedOpenMP{});
  const Expr starts = self.threshold ? testThreshold(*self.threshold, within.translator) : Expr();
  loop.threads = {collapse, clausesOf(clauses.forClauses, self.isDynamic ? userText("schedule(dynamic)") : Expr()),
                  clauses.orphaned};
  if (clauses.orphaned) loop.reductions.clear();
  // GCC subtracts the bounds as they are, which may overflow for a loop that has no iteration.
  if (LoopHead &head = loop.head;
      !head.counter.isWide() && !head.from.literal() && head.from->high - head.to->low > INT_MAX)
    head.to = parenthesized(greatest(head.to, head.from));

  std::vector<int> buffers = heapBuffersOf(index, within), partials;
  for (int each = 0; each < count(within.plan.buffers); each++)
    if (const Buffer &buffer = within.plan.buffers[each];
        buffer.kind == Buffer::Kind::Accumulator && buffer.scope == index && !buffer.isScalar())
      partials.push_back(each), buffers.push_back(each);
  const Code body = withBuffers(buffers, within, [&](const Context &here) {
    Code before, after;
    for (const int buffer : partials) {
      const auto [clear, hand] = threadAccumulator(buffer, active.front(), here);
      before += clear, after += hand;
    }
    loop.body = inside(active, here);
    return before + codeOf(loop) + after;
  });
  return codeOf(Team{body,
                     clausesOf(clauses.parallelClauses,
                               starts ? splice({userText("if (parallel : "), starts, userText(")")}) : Expr()),
                     clauses.orphaned, !partials.empty(), needsCallersMode(active, clauses, within)});
}

} // namespace

Code marked(const ActiveLeaves &active, int depth, const LoopHead &head, const Context &at, const Body &inside) {
  if (active.empty()) return {};
  const int index = active.front().leaf->loops[depth];
  const Loop &self = at.plan.loops[index];
  if (self.onDevice())
    return deviceLoop(active, depth, at, [&](const Context &within) { return Spread{head, inside(active, within)}; });
  const bool threads = self.parallel && !at.justThreaded, lanes = self.vector && !at.inLanes && !at.threadsOnly;
  Context within = at;
  within.justThreaded = self.parallel.has_value();
  within.threadsOnly = false;
  within.inThreads |= threads;
  within.inLanes |= lanes;
  within.keepsOperations |= lanes && needsOperations(active, self, at);
  For loop{.head = head, .body = {}, .hints = self.hints};
  if (lanes) loop.lanes = lanesOf(active, index, at);
  if (lanes || threads) loop.reductions = reductionClauses(index, at);
  if (threads) return onThreads(active, depth, loop, mostCollapsed(active, depth, at), within, inside);

  loop.body = inside(active, within);
  // The loads of the next terms of a register tile then start while this one is added up.
  if (constexpr int Terms = 8; at.teamParts && !lanes && self.tileSize >= Terms && !self.unrolled &&
                               isInnermost(at.plan, active, depth) && !hasBranch(loop.body))
    loop.unroll = Terms;
  return codeOf(std::move(loop));
}

} // namespace loopweave::scan
