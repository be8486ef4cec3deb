#include "transforms/autoschedule/Survey.h"
#include "transforms/cost/Work.h"

namespace loopweave::autoschedule {

Nest Survey::nestAt(int loop) const {
  Nest nest{loop, tree.depthOf(loop), tree.leavesOf(loop), {}, -1, {}};
  const auto longLoops = [&](int leaf) {
    return std::ranges::count_if(tree.leaves[leaf].loops, [&](int each) { return !isShort(each); });
  };
  nest.deepest = leavesIn(nest.leaves);
  nest.main = std::ranges::max(nest.deepest, {}, [&](int leaf) {
    return std::tuple(longLoops(leaf), tree.leaves[leaf].loops.size(), weight(leaf));
  });
  std::erase_if(nest.deepest, [&](int leaf) { return longLoops(leaf) < longLoops(nest.main); });
  const std::vector<int> &loops = tree.leaves[nest.main].loops;
  nest.path.assign(loops.begin() + nest.depth, loops.end());
  return nest;
}

std::vector<Nest> Survey::nestsIn(Span leaves, int depth) const {
  std::vector<Nest> nests;
  for (const Span child : tree.children(leaves, depth))
    if (const std::vector<int> &loops = tree.leaves[child.first].loops; count(loops) > depth)
      nests.push_back(nestAt(loops[depth]));
  return nests;
}

std::vector<int> Survey::statementsIn(Span leaves) const {
  std::vector<int> statements = leavesIn(leaves);
  for (int &each : statements) each = tree.leaves[each].statement;
  return statements;
}

std::optional<std::int64_t> Survey::trips(int loop) const {
  if (!tripCounts.contains(loop)) tripCounts[loop] = tree.tripCount(loop);
  return tripCounts[loop];
}

double Survey::likelyTrips(int loop) const {
  if (!likelySizes) likelySizes = likely.at();
  const cost::Polyhedron iterations(tree.iterations(loop), 0);
  for (cost::Coordinates middle;;) {
    const cost::ValueRange range = iterations.range(middle, *likelySizes);
    if (range.intervals.empty() || count(middle) + 1 == iterations.rank()) return range.length();
    middle.push_back(range.at(0.5));
  }
}

bool Survey::isShort(int loop) const {
  constexpr std::int64_t Few = 8;
  return trips(loop).value_or(Few) < Few;
}

bool Survey::isInnermostLong(int loop) const {
  return std::ranges::all_of(leavesIn(tree.leavesOf(loop)), [&](int leaf) {
    const std::vector<int> &loops = tree.leaves[leaf].loops;
    return std::all_of(std::ranges::find(loops, loop) + 1, loops.end(), [&](int inner) { return isShort(inner); });
  });
}

bool Survey::isUneven(const Nest &nest, int loop) const {
  const Leaf &leaf = tree.leaves[nest.main];
  const isl::set points = call(isl_set_remove_divs, leaf.counters.range());
  const int position = tree.positionOf(leaf, loop), outer = tree.counterCount(leaf, nest.depth);
  const isl::set others = call(isl_set_eliminate, points, isl_dim_set, position, 1);
  isl::set own = call(isl_set_eliminate, points, isl_dim_set, outer, position - outer);
  own = call(isl_set_eliminate, own, isl_dim_set, position + 1, rank(points) - position - 1);
  return !others.intersect(own).is_subset(points);
}

isl::set Survey::steps(int leaf, int access, int loop, bool withJumps) const {
  const Leaf &self = tree.leaves[leaf];
  const Access &used = statementOf(leaf).accesses[access];
  const Variable &variable = region.variables[used.variable];
  const int counters = rankOut(self.counters);
  const isl::map cells =
      keepOut(used.cells, std::max(variable.localDepth, 0), count(variable.axes)).apply_domain(self.counters);
  const int position = tree.positionOf(self, loop) + tree.loops[loop].width - 1;
  std::vector<isl::pw_aff> next;
  next.reserve(counters);
  for (int each = 0; each < counters; each++)
    next.push_back(dimension(counters, each).add(constant(counters, each == position ? 1 : 0)));
  const auto within = [&](const isl::map &some) {
    return tupleOf(counters, next).apply_domain(some).apply_range(some).deltas();
  };
  if (withJumps || cells.n_basic_map() < 2 || !cells.is_single_valued()) return within(cells);
  std::optional<isl::set> steady;
  cells.foreach_basic_map([&](const isl::basic_map &piece) { include(steady, within(piece)); });
  return steady.value().is_empty() ? within(cells) : steady->coalesce();
}

Stride Survey::stride(int leaf, int access, int loop) const {
  constexpr int NearElements = 4;
  const auto [entry, isNew] = strides.try_emplace({leaf, access, loop}, Stride::None);
  Stride &found = entry->second;
  const Variable &variable = region.variables[statementOf(leaf).accesses[access].variable];
  const int axes = count(variable.axes);
  if (!isNew || axes == 0 || !contains(tree.leaves[leaf].loops, loop)) return found;

  const isl::set steps = this->steps(leaf, access, loop);
  const auto within = [&](int axis, int limit) {
    const isl::pw_aff step = dimension(axes, axis), most = constant(axes, limit);
    return steps.is_subset(step.le_set(most).intersect(step.ge_set(most.neg())));
  };
  const bool isView = likely.stepOfView(statementOf(leaf).accesses[access].variable) != nullptr;
  for (int axis = 0; axis + 1 < axes; axis++) {
    if (within(axis, 0)) continue;
    if (axis + 2 < axes || !within(axis, 1)) return found = Stride::Far;
    const std::string &pitch = variable.axes[axis].stride;
    return found = isView ? Stride::Unit : pitch.size() == 1 && std::isdigit(pitch[0]) ? Stride::Near : Stride::Far;
  }
  if (within(axes - 1, 0)) return found;
  if (variable.axes.back().stride != "1" || !within(axes - 1, NearElements)) return found = Stride::Far;
  return found = within(axes - 1, 1) ? Stride::Unit : Stride::Near;
}

int Survey::countStrides(const std::vector<int> &leaves, int loop, Stride wanted) const {
  int found = 0;
  for (const int leaf : leaves)
    for (int access = 0; access < count(statementOf(leaf).accesses); access++)
      found += stride(leaf, access, loop) == wanted ? 1 : 0;
  return found;
}

bool Survey::crosses(int loop, int depth, bool values) const {
  const auto [entry, isNew] = crossings.try_emplace({loop, depth, values}, false);
  if (!isNew) return entry->second;
  const std::vector<int> leaves = leavesIn(tree.leavesOf(loop));
  const int position = tree.positionOf(tree.leaves[leaves[0]], loop), width = tree.loops[loop].width;
  for (const int a : leaves)
    for (const int b : leaves) {
      const int from = tree.leaves[a].statement, to = tree.leaves[b].statement;
      const isl::map instances = values ? flow.valueFlow(from, to) : flow.dependences(from, to);
      if (instances.is_empty()) continue;
      const isl::map pairs = mayShare(tree, tree.leaves[a], depth, pairsOf(tree, a, b, instances).counters);
      if (!pairs.is_subset(equalAt(pairs, position, width))) return entry->second = true;
    }
  return false;
}

bool Survey::isUnordered(int loop, int depth) const { return !crosses(loop, depth, false); }

bool Survey::isIndependent(int loop, int depth) const {
  return isUnordered(loop, depth) && !crosses(loop, depth, true);
}

bool Survey::canLeave(const Nest &nest, int loop) const {
  const Span own = tree.leavesOf(loop);
  return !dependsWithin(flow, tree, own, {nest.leaves.first, own.first}, nest.depth) &&
         !dependsWithin(flow, tree, {own.last, nest.leaves.last}, own, nest.depth);
}

bool Survey::callsLibrary(int loop) const {
  return std::ranges::any_of(leavesIn(tree.leavesOf(loop)),
                             [&](int leaf) { return cost::workOf(region, statementOf(leaf)).callsLibrary; });
}

bool Survey::needsWrittenLanes(int loop) const {
  return std::ranges::any_of(leavesIn(tree.leavesOf(loop)),
                             [&](int leaf) { return cost::workOf(region, statementOf(leaf)).needsWrittenLanes; });
}

bool Survey::lacksLanes(int loop) const {
  return !tree.loops[loop].vector || (tree.loops[loop].hasUsersLanes() && needsWrittenLanes(loop));
}

bool Survey::allowsLanes(int loop) const {
  if (isShort(loop) || !isInnermost(tree, loop) || tree.loops[loop].isCut() || tree.loops[loop].unrolled ||
      callsLibrary(loop))
    return false;
  // A store to every other element needs masks. With several, a compiler does better to unroll the loop.
  int periodicStores = 0;
  for (const int leaf : leavesIn(tree.leavesOf(loop)))
    for (const Access &access : statementOf(leaf).accesses)
      periodicStores += int{access.isWrite && !region.variables[access.variable].axes.empty() &&
                            access.cells.domain().involves_locals() && !isInEveryInstance(access, statementOf(leaf))};
  return periodicStores <= (target.vectorBytes > 16 ? 1 : 0) &&
         (tree.loops[loop].hasUsersLanes() || isUnordered(loop, tree.depthOf(loop)));
}

bool Survey::suitsLanes(int loop) const {
  const std::vector<int> leaves = leavesIn(tree.leavesOf(loop));
  return countStrides(leaves, loop, Stride::Far) + countStrides(leaves, loop, Stride::Near) == 0 && allowsLanes(loop);
}

bool Survey::gainsFromLanes(int loop) const {
  constexpr double Gather = 1.5, Shuffle = 0.5, Division = 4, Call = 24; // In operations.
  constexpr int FewLookUps = 4;
  double price = 0, operations = 0;
  int lookUps = 0;
  bool branches = false;
  std::set<int> masked;
  const bool compilerCannot = needsWrittenLanes(loop);
  for (const int leaf : leavesIn(tree.leavesOf(loop))) {
    const cost::Work work = cost::workOf(region, statementOf(leaf));
    operations += work.operations + Division * work.divisions + Call * work.vectorCalls;
    branches |= work.branches;
    for (int index = 0; index < count(statementOf(leaf).accesses); index++) {
      const Access &access = statementOf(leaf).accesses[index];
      lookUps += access.cells.is_single_valued() ? 0 : 1;
      const Stride step = stride(leaf, index, loop);
      if (step == Stride::Far && (access.isWrite || (access.cells.is_single_valued() && !compilerCannot))) return false;
      if (access.isWrite && step != Stride::None && access.crossing.is_empty()) masked.insert(access.variable);
      price += step == Stride::Far ? Gather : step == Stride::Near ? Shuffle : 0;
    }
  }
  // Lanes would load one by one, and then work out both sides of branches that may well be predictable.
  if (branches && lookUps > FewLookUps) return false;
  // Without mask registers, a store of some lanes may take as long as a store for each.
  if (masked.size() > 1 && target.vectorRegisters <= 16) return false;
  return price <= operations && allowsLanes(loop);
}

int Survey::weight(int leaf) const {
  constexpr int LibraryCall = 40;
  return std::max(count(statementOf(leaf).accesses), 1) +
         (cost::workOf(region, statementOf(leaf)).callsLibrary ? LibraryCall : 0);
}

int Survey::weight(const Nest &nest) const {
  int total = 0;
  for (const int leaf : nest.deepest) total += weight(leaf);
  return total;
}

std::int64_t Survey::elementBytes(int leaf) const {
  std::int64_t bytes = 1;
  for (const Access &access : statementOf(leaf).accesses)
    if (access.isWrite) bytes = std::max(bytes, region.variables[access.variable].bytes);
  return bytes;
}

double Survey::cycles(const Nest &nest) const {
  const bool onLanes = std::ranges::any_of(nest.path, [&](int loop) {
    return !isShort(loop) && isUnordered(loop, tree.depthOf(loop)) && countStrides({nest.main}, loop, Stride::Unit) > 0;
  });
  double total = 0;
  for (const int leaf : nest.deepest) total += cost::idealCycles(region, statementOf(leaf), onLanes);
  return total;
}

std::optional<double> Survey::iterations(const Nest &nest) const {
  double total = 1;
  for (const int loop : nest.path) {
    const std::optional<std::int64_t> most = trips(loop);
    if (!most) return std::nullopt;
    total *= static_cast<double>(*most);
  }
  return total;
}

} // namespace loopweave::autoschedule
