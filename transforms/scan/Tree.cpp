#include "transforms/scan/Tree.h"

#include "transforms/lower/Shape.h"
#include "transforms/scan/Accumulators.h"
#include "transforms/scan/FusedLoops.h"
#include "transforms/scan/RunTimeTiles.h"
#include "transforms/scan/Versions.h"
#include "transforms/scan/device/DeviceLoops.h"
#include "transforms/scan/device/Kernels.h"
#include "transforms/scan/statements/Buffers.h"
#include "transforms/scan/statements/Statements.h"

namespace loopweave::scan {
namespace {

using namespace ir;

/// The body of the loop inside `depth` others, with the buffers that live there.
Code loopBody(const ActiveLeaves &active, int depth, const Context &at) {
  if (active.empty()) return {};
  const Plan &plan = at.plan;
  const int index = active.front().leaf->loops[depth];
  if (plan.loops[index].gpuBlocks && !plan.loops[index].gpuThreads && !at.inBlock)
    return inBlock(index, at, [&](const Context &within) { return loopBody(active, depth, within); });
  std::vector<int> buffers;
  for (int buffer = 0; buffer < count(plan.buffers); buffer++)
    if (plan.buffers[buffer].scope == index && plan.buffers[buffer].kind != Buffer::Kind::Accumulator &&
        !at.views.contains(buffer))
      buffers.push_back(buffer);
  // Each version declares its own buffers, so that those of a full tile can live in registers.
  const bool inRegisters = std::ranges::any_of(buffers, [&](int buffer) {
    return !plan.buffers[buffer].isScalar() &&
           constantBytes(at.region, plan, plan.buffers[buffer]).value_or(INT64_MAX) <=
               std::int64_t{at.region.target.vectorRegisters} * CacheLine;
  });
  return withFullTiles(active, depth + 1, at, inRegisters, [&](const ActiveLeaves &own, const Context &version) {
    return withBuffers(buffers, version, [&](const Context &inside) { return nodes(own, depth + 1, inside); });
  });
}

Code loop(const ActiveLeaves &active, int depth, const Context &at) {
  constexpr int Divisions = 3;
  const Loop &self = at.loopOf(active, depth);
  const Body body = [&](const ActiveLeaves &left, const Context &inside) { return loopBody(left, depth, inside); };
  return withAccumulators(active, active.front().leaf->loops[depth], at, [&](const Context &here) {
    if (self.isCutAtRunTime()) return runTimeTiles(active, depth, here, body);
    return self.width > 1 || self.gpuThreads
               ? fusedLoop(active, depth, here, body)
               : inParts(active, depth, at.positionOf(active, depth), here, Divisions, body);
  });
}

/// One loop or statement, and the test that it stands under.
std::pair<Expr, Code> node(const ActiveLeaves &own, int depth, bool isAlone, const Context &at) {
  if (const std::optional<Code> beside =
          besideKernels(own, depth, at, [&](const Context &side) { return nodes(own, depth, side); }))
    return {{}, *beside};
  if (count(own[0].leaf->loops) == depth) {
    const isl::set runs = own[0].points.params();
    const Expr test = at.test(runs);
    return {test, test ? statement(own[0], at.knowing(runs)) : statement(own[0], at)};
  }
  Context inside = at;
  inside.justThreaded &= isAlone;
  return {{}, withFullTiles(own, depth, inside, false, [&](const ActiveLeaves &left, const Context &here) {
            return loop(left, depth, here);
          })};
}

/// Each thread of a team around the region gets here, and the work of an `omp for` must still be done once.
bool needsSingle(const ActiveLeaves &own, const ActiveLeaves &neighbours, int depth, const Context &at) {
  const auto threaded = [&](const ActiveLeaf &live) { return at.isUnder(live, &Loop::parallel); };
  const auto wasShared = [&](const ActiveLeaf &live) { return isSharedByTeam(at.region, at.statementOf(live)); };
  return !at.inThreads && std::ranges::none_of(own, threaded) && std::ranges::any_of(own, wasShared) &&
         (depth == 0 || std::ranges::any_of(neighbours, threaded));
}

} // namespace

Code nodes(const ActiveLeaves &active, int depth, const Context &at) {
  std::vector<std::pair<Expr, std::vector<Code>>> parts; // Neighbours under one test.
  for (auto first = active.begin(); first != active.end();) {
    auto last = first + 1;
    while (last != active.end() && commonDepth(first->leaf->loops, last->leaf->loops) > depth) ++last;
    const ActiveLeaves own(std::exchange(first, last), last);
    auto [test, code] = node(own, depth, own.size() == active.size(), at);
    if (needsSingle(own, active, depth, at)) code = synchronized(Synchronize::Kind::Single, code.braced());
    if (code.empty()) continue;
    const auto hasTurn = [&](const ActiveLeaf &live) { return at.globals.isTurnOf.contains(live.leaf->statement); };
    if (const auto one = std::ranges::find_if(own, hasTurn); depth == 0 && one != own.end())
      test = both(at.globals.isTurnOf.at(one->leaf->statement), test);
    if (parts.empty() || parts.back().first != test) parts.push_back({test, {}});
    parts.back().second.push_back(std::move(code));
  }
  Code all;
  for (const auto &[test, codes] : parts) {
    Code run;
    for (const Code &code : codes) run += codes.size() == 1 && (parts.size() == 1 || test) ? code : code.scoped();
    all += run.when(test);
  }
  return all;
}

} // namespace loopweave::scan
