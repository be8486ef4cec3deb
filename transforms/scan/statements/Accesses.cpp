#include "transforms/scan/statements/Accesses.h"

#include "analysis/dependence/Dataflow.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/scan/statements/Buffers.h"
#include "transforms/scan/statements/Elements.h"
#include "transforms/scan/statements/Reductions.h"

namespace loopweave::scan {
namespace {

using namespace ir;

bool isStreamed(const Route &route) { return route.streaming != Route::Streaming::No; }

/// Tells at run time whether the region stores at least `bytes` to a variable.
Expr storesAtLeast(int variable, std::int64_t bytes, const Context &at) {
  const Variable &self = at.region.variables[variable];
  std::optional<isl::set> cells;
  for (const Leaf &leaf : at.plan.leaves)
    for (int index = 0; index < count(leaf.routes); index++)
      if (const Access &access = at.plan.statementOf(at.region, leaf).accesses[index];
          access.variable == variable && isStreamed(leaf.routes[index]))
        include(cells, call(isl_set_remove_divs, access.cells.range()).coalesce());
  Expr size = userText(std::to_string(self.bytes) + ".0"); // A product of extents may fit no integer.
  for (int axis = 0; axis < count(self.axes); axis++) {
    const isl::pw_aff extent =
        greatestOf(cells.value(), axis).value().sub(leastOf(*cells, axis).value()).add(constant(0, 1));
    size = size * cast("double", at.translator.value(extent, at.globals.known));
  }
  return binary(size, Operator::GreaterEqual, bytes);
}

/// The row of a cell that moves to the next element in each iteration of the innermost loop. Otherwise no expression.
Expr rowOf(const Variable &variable, std::vector<isl::pw_aff> cell, const Context &at) {
  if ((!at.flat && at.counter.empty()) || cell.empty() ||
      (variable.layout == Variable::Layout::Flat && variable.axes.back().stride != "1") ||
      (at.flat && !contiguousOffset(variable, cell, at)))
    return {};
  const std::string &counter = at.flat ? at.flat->counters.back() : at.counter;
  if (involves(simplify(cell.back().sub(parameter(0, counter)), at.known), counter)) return {};
  cell.pop_back();
  Expr row = userText(variable.base);
  for (const isl::pw_aff &value : cell) {
    if (involves(value, counter)) return {};
    row = subscript(row, at.value(value));
  }
  return row;
}

bool isStrided(const ActiveAccess &access, const Context &at) {
  const Variable &variable = at.variableOf(access.in(at));
  const bool isInPlace = !variable.axes.empty() && access.route().buffer < 0 && access.route().accumulators.empty();
  if (!isInPlace) return false;
  if (at.flat || at.kernel) { // The lanes follow several counters.
    const isl::set columns = keepOut(access.in(at).cells, count(variable.axes) - 1, 1).range();
    return at.isUnder(access.live, &Loop::unrolled) || (variable.axes.size() > 1 && columns.is_singleton());
  }
  const auto cell = at.counter.empty() ? std::nullopt : cellOf(access, at);
  return cell && !rowOf(variable, *cell, at) &&
         std::ranges::any_of(*cell, [&](const isl::pw_aff &value) { return involves(value, at.counter); });
}

void addCertainAccess(const ActiveAccess &access, const Context &at, Instance &instance) {
  const Access &self = access.in(at);
  const Variable &variable = at.variableOf(self);
  const Route &route = access.route();
  if (variable.axes.empty() || route.buffer >= 0 || !route.accumulators.empty() ||
      (self.isWrite && (isStreamed(route) || !self.certain)) ||
      !(self.certain || (self.site >= 0 && alwaysEvaluates(at.statementOf(access.live).code, self.site))))
    return;
  Load &load = (self.isWrite ? instance.stores : instance.loads)
                   .emplace_back(Load{self.variable, at.idOf(access.live, self.site)});
  if (const auto cell = cellOf(access, at)) {
    load.element = realElement(self.variable, *cell, at);
    load.row = rowOf(variable, *cell, at);
    load.mayMove = self.site == access.index && !self.isChecked && self.subscripts.empty() &&
                   (variable.isFloating || variable.isInteger) && isInEveryInstance(self, at.statementOf(access.live));
  }
}

void addStreamedStore(const ActiveAccess &access, const Context &at, Instance &instance) {
  const std::vector<Access> &all = at.statementOf(access.live).accesses;
  const Access &self = access.in(at);
  const AccessId site = at.idOf(access.live, access.index);
  // The stores in the branches of an `if` share one value.
  for (StreamedStore &earlier : instance.streamed)
    if (storeAlike(self, all[earlier.sites.front().access])) return earlier.sites.push_back(site);
  const std::int64_t leastBytes = access.route().streamsFrom;
  const auto [isLarge, isNew] = at.globals.isLarge.try_emplace(self.variable);
  if (isNew && leastBytes > 0) isLarge->second = storesAtLeast(self.variable, leastBytes, at);
  instance.streamed.push_back({.variable = self.variable,
                               .sites = {site},
                               .element = realElement(access, at),
                               .isLarge = isLarge->second,
                               .mayFillLine = access.route().streaming == Route::Streaming::Lines &&
                                              rowOf(at.variableOf(self), cellOf(access, at).value(), at),
                               .isUpdate = std::ranges::any_of(all, [&](const Access &other) {
                                 return !other.isWrite && other.site == self.site;
                               })});
}

void addAtomic(const ActiveAccess &access, const Context &at, Instance &instance) {
  const Access &self = access.in(at);
  const Buffer &partial = at.plan.buffers[access.route().accumulators.back()];
  const bool isReal = at.variableOf(self).isFloating;
  // Only -0.0 leaves every number as it is when added.
  const Expr start = isReal && self.reduction == Reduction::Add
                         ? cast(typeOf(partial, at), userText("-0.0", Precedence::Unary))
                         : startOf(partial, at);
  instance.atomics.push_back({self.variable, at.idOf(access.live, access.index), self.isWrite,
                              operatorOf(self.reduction), typeOf(partial, at), start,
                              isReal && isExtreme(self.reduction), replacesNaN(self.reduction)});
}

} // namespace

bool hasStreams(const Plan &plan) {
  return std::ranges::any_of(plan.leaves,
                             [](const Leaf &leaf) { return std::ranges::any_of(leaf.routes, isStreamed); });
}

void describeAccesses(const ActiveLeaf &live, const Context &at, Instance &instance) {
  const auto hasHints = [&](int loop) { return !at.plan.loops[loop].hints.empty(); };
  const std::vector<int> &loops = live.leaf->loops;
  const bool mayTranspose = at.inLanes && loops.size() > 1 && at.plan.loops[loops.back()].vector &&
                            at.plan.tripCount(loops.back()).value_or(ShortLoop + 1) <= ShortLoop;
  const bool needsLoads =
      !at.onDevice && (mayTranspose || (at.inLanes && hasStreams(at.plan)) || std::ranges::any_of(loops, hasHints));
  for (int index = 0; index < count(live.leaf->routes); index++) {
    const ActiveAccess access{live, index};
    if ((at.inLanes || at.kernel) && isStrided(access, at)) instance.strided.insert(index);
    if (needsLoads) addCertainAccess(access, at, instance);
    if (isStreamed(access.route())) addStreamedStore(access, at, instance);
    if (at.kernel && reducesIntoArray(at.plan, access.route())) addAtomic(access, at, instance);
  }
}

} // namespace loopweave::scan
