// isolate(k, jo), in a block of a factorization:
//
//     for ii  for ji                                   for ii  for ji  for k < 16 * jo:  a[i][j] -= a[i][k] * a[j][k];
//       for k < j:  a[i][j] -= a[i][k] * a[j][k];  ->  for ii_edge  for ji_edge
//       a[i][j] /= a[j][j];                              for k_edge from 16 * jo:  the same;  a[i][j] /= a[j][j];
#include "transforms/directives/Step.h"
#include "transforms/schedule/Copies.h"

namespace loopweave {
namespace {

class Isolator {
public:
  Isolator(Step &step, int block)
      : step(step), schedule(step.schedule), span(schedule.leavesOf(block)), depth(schedule.depthOf(block) + 1),
        outer(schedule.counterCount(schedule.leaves[span.first], depth)) {}

  /// Returns whether any iteration of these loops is free.
  bool run(const std::vector<int> &loops) {
    std::vector<Leaf> free, rest;
    for (int index = span.first; index < span.last; index++) {
      Leaf leaf = schedule.leaves[index];
      if (std::ranges::find_first_of(leaf.loops, loops) != leaf.loops.end() &&
          !step.flow.valueFlow(leaf.statement, leaf.statement).is_empty()) {
        const isl::set tied = tiedInstances(leaf);
        Leaf own = leaf;
        own.counters = call(isl_map_subtract_domain, leaf.counters, tied).coalesce();
        leaf.counters = leaf.counters.intersect_domain(tied).coalesce();
        if (!own.counters.is_empty()) free.push_back(own);
        if (const std::optional<Leaf> first = termsBefore(own, leaf)) {
          rest.push_back(*first);
          leaf.counters = leaf.counters.subtract(first->counters).coalesce();
        }
      }
      if (!leaf.counters.is_empty()) rest.push_back(leaf);
    }
    if (free.empty()) return false;

    LoopTree parted = schedule;
    parted.leaves = rest;
    parted.leaves.insert(parted.leaves.end(), free.begin(), free.end());
    const std::set<int> needed = neededFirst(parted, count(rest));
    std::vector<Leaf> before, after;
    for (int index = 0; index < count(rest); index++) (needed.contains(index) ? before : after).push_back(rest[index]);
    std::vector<Leaf> all = inCopiesOfLoops(schedule, before, depth, "_edge");
    for (const Leaf &leaf : free) all.push_back(inCopiesOfLoops(schedule, {leaf}, depth, "").front());
    std::ranges::move(inCopiesOfLoops(schedule, after, depth, "_edge"), std::back_inserter(all));
    replaceLeaves(schedule, span, all);
    return true;
  }

private:
  /// If the tied terms of a sum lie on both sides of the free ones: those at the start, in a loop of their own.
  std::optional<Leaf> termsBefore(const Leaf &free, const Leaf &tied) const {
    const int last = rankOut(tied.counters) - 1;
    const isl::map pairs = equalAt(allPairs(tied.counters.range(), free.counters.range()), 0, last);
    const isl::set before = ascendingAt(pairs, last, 1).domain();
    if (before.is_empty() || descendingAt(pairs, last, 1).is_empty()) return std::nullopt;
    Leaf first = tied;
    first.counters = tied.counters.intersect_range(before).coalesce();
    return inCopiesOfLoops(schedule, {first}, count(first.loops) - 1, "").front();
  }

  /// `{ [instance] -> [block, cell] }`
  isl::map placesOf(const Leaf &leaf, const Access &access) const {
    return concat(keepOut(leaf.counters, 0, outer), access.cells);
  }

  /// The instances with an operand that their own block stores to.
  isl::set tiedInstances(const Leaf &leaf) const {
    const Statement &statement = step.region.statements[leaf.statement];
    isl::set tied = isl::set::empty(statement.domain.space());
    for (const Access &operand : statement.accesses) {
      if (std::ranges::any_of(statement.accesses, [&](const Access &store) {
            return store.isWrite && store.variable == operand.variable && store.cells.is_equal(operand.cells);
          }))
        continue;
      std::optional<isl::set> stored;
      for (int index = span.first; index < span.last; index++)
        for (const Access &store : step.region.statements[schedule.leaves[index].statement].accesses)
          if (store.isWrite && store.variable == operand.variable)
            include(stored, placesOf(schedule.leaves[index], store).range());
      if (stored) tied = tied.unite(placesOf(leaf, operand).intersect_range(stored->coalesce()).domain());
    }
    return tied.coalesce();
  }

  /// Those of the first `others` leaves that the later ones depend on, directly or not.
  std::set<int> neededFirst(const LoopTree &tree, int others) const {
    std::set<int> needed;
    for (std::vector<int> open = interval(others, count(tree.leaves)); !open.empty();) {
      const int later = open.back();
      open.pop_back();
      for (int earlier = 0; earlier < others; earlier++)
        if (!needed.contains(earlier) && !dependencesWithin(step.flow, tree, earlier, later, depth).counters.is_empty())
          needed.insert(earlier), open.push_back(earlier);
    }
    return needed;
  }

  Step &step;
  Schedule &schedule;
  const Span span;
  const int depth, outer;
};

} // namespace

void applyIsolate(Step &step) {
  const std::vector<Argument> &arguments = step.directive.arguments;
  settleOrigins(step.schedule, step.statements());
  std::vector<int> loops = step.loopsNamed(arguments[0]);
  bool any = false;
  for (const int block : step.loopsNamed(arguments[1])) {
    step.needOneCounter(block);
    for (const int loop : loops)
      if (const Span span = step.schedule.leavesOf(loop);
          span.first < span.last && contains(step.schedule.leaves[step.schedule.leavesOf(block).first].loops, loop) &&
          step.schedule.depthOf(loop) <= step.schedule.depthOf(block))
        step.refuse("needs a first loop that lies inside the second");
    any |= Isolator(step, block).run(loops);
  }
  if (!any)
    step.refuse("comes to nothing: '" + arguments[0].text + "' has no terms of a sum whose operands lie outside the " +
                "iteration of '" + arguments[1].text + "'");
}

} // namespace loopweave
