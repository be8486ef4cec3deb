#include "analysis/dependence/Separation.h"

#include "analysis/model/Names.h"

namespace loopweave {

Separations::Separations(const Dataflow &flow, const Plan &plan, std::vector<Use> uses)
    : flow(flow), plan(plan), uses(std::move(uses)), promises(flow.region, plan),
      displaced(flow.region.variables.size()) {
  for (const Buffer &buffer : plan.buffers) displace(buffer.variable);
  for (int index = 0; index < count(flow.region.statements); index++) {
    const Statement &statement = flow.region.statements[index];
    isl::set dropped = statement.domain;
    for (const Leaf &leaf : plan.leaves)
      if (leaf.statement == index) dropped = dropped.subtract(leaf.counters.domain());
    if (dropped.is_empty()) continue;
    for (const Access &access : statement.accesses)
      if (access.isWrite) displace(access.variable);
  }
  for (int variable = 0; variable < count(displaced); variable++)
    if (flow.region.variables[variable].inlined) displace(variable);
}

bool Separations::inverts(const Use &a, const Use &b, const isl::map &points) const {
  return findInversion(plan, iterationPairs(plan, a.leaf, b.leaf, sourcePairs(flow.region, a, b, points))).has_value();
}

bool Separations::reorders(const Use &a, const Use &b) const {
  const bool inlined = a.access->originInstance || b.access->originInstance;
  if (const auto known = reorderedLeaves.find({a.leaf, b.leaf}); !inlined && known != reorderedLeaves.end())
    return known->second;
  const bool found = inverts(a, b, allPairs(a.instance.domain(), b.instance.domain()));
  if (!inlined) reorderedLeaves[{a.leaf, b.leaf}] = found;
  return found;
}

bool Separations::isPromised(const Use &a, const Use &b) const {
  return !promises.empty() && mayRestOnPromise(flow.region, a.access->variable, b.access->variable) &&
         !inverts(a, b, promises.unpromised(a, b, allPairs(a.instance.domain(), b.instance.domain())));
}

bool sameShape(const Variable &a, const Variable &b) {
  return a.bytes == b.bytes && a.hasRows() == b.hasRows() && a.rowMember == b.rowMember &&
         std::ranges::equal(a.axes, b.axes, {}, &Axis::stride, &Axis::stride);
}

bool mayHaveSameShape(const Variable &a, const Variable &b) {
  const auto mayBeEqual = [](const Axis &x, const Axis &y) {
    return x.stride == y.stride || !identifiersIn(x.stride + " " + y.stride).empty();
  };
  return sameShape(a, b) ||
         (a.bytes == b.bytes && !a.hasRows() && !b.hasRows() && std::ranges::equal(a.axes, b.axes, mayBeEqual));
}

/// Whether `test` holds for two uses of these variables that would conflict if they met.
bool Separations::anyConflict(int a, int b, const std::function<bool(const Use &, const Use &)> &test) const {
  for (const Use &x : uses)
    for (const Use &y : uses)
      if (std::minmax(x.access->variable, y.access->variable) == std::minmax(a, b) && (x.isWrite || y.isWrite) &&
          reorders(x, y) && !isPromised(x, y) && test(x, y))
        return true;
  return false;
}

bool Separations::reordersRows(int variable, int axis) const {
  const Variable &self = flow.region.variables[variable];
  // A device also relies on them to tell what to load early.
  if (displaced[variable] || self.swapped || self.localDepth >= 0 || apart.contains({variable, variable}) ||
      std::ranges::any_of(plan.loops, &Loop::onDevice))
    return true;
  const isl::map sameBefore = equalAt(universe(axis + 1, axis + 1), 0, axis);
  const isl::map differing = ascendingAt(sameBefore, axis, 1).unite(descendingAt(sameBefore, axis, 1));
  return anyConflict(variable, variable, [&](const Use &x, const Use &y) {
    return inverts(
        x, y,
        keepOut(x.cells, 0, axis + 1).apply_range(differing).apply_range(keepOut(y.cells, 0, axis + 1).reverse()));
  });
}

Separation Separations::required(int a, int b) const {
  if (flow.region.variables[a].disjoint.contains(b)) return Separation::Any;
  if (apart.contains(std::minmax(a, b))) return Separation::Apart;
  if (flow.region.variables[a].swapped || flow.region.variables[b].swapped) return Separation::Apart;
  if (!isWritten(flow.region, a) && !isWritten(flow.region, b)) return Separation::Any;
  if (flow.region.variables[a].isScanned || flow.region.variables[b].isScanned) return Separation::Apart;
  if (flow.region.variables[a].invariant || flow.region.variables[b].invariant || displaced[a] || displaced[b])
    return Separation::Apart;

  const auto elements = [&](const Use &use) { return keepOut(use.cells, 0, count(flow.region.variables[a].axes)); };
  Separation found = Separation::Any;
  const bool needsDistance = anyConflict(a, b, [&](const Use &x, const Use &y) {
    found = Separation::SameOrApart;
    return a == b || !mayHaveSameShape(flow.region.variables[a], flow.region.variables[b]) ||
           inverts(x, y, elements(x).apply_range(elements(y).reverse()));
  });
  return needsDistance ? Separation::Apart : found;
}

} // namespace loopweave
