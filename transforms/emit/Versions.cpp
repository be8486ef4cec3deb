// Copies of a loop that spare the common case its tests: full tiles apart from partial ones, and edges peeled off.
#include "transforms/emit/Printer.h"

namespace loopweave {

Code Printer::withFullTiles(const ActiveLeaves &active, int depth, const PrintContext &place, bool now,
                            const Body &inside) {
  const auto sharesTeam = [&](const ActiveLeaf &live) {
    return depth < count(live.leaf->loops) && plan.loops[live.leaf->loops[depth]].parallel;
  };
  if (place.versioned || (place.justThreaded && std::ranges::all_of(active, sharesTeam)) ||
      (place.onDevice && !place.kernel))
    return inside(active, place);
  isl::set some = isl::set::empty(place.known.space()), missing = some;
  bool moreInside = false, pads = false;
  for (const ActiveLeaf &live : active) {
    const Leaf &leaf = *live.leaf;
    const int first = plan.counterCount(leaf, std::min(depth, count(leaf.loops)));
    const isl::set counters = keepDims(live.points, rankIn(leaf.counters) + first, rankOut(leaf.counters) - first);
    isl::set whole = counters;
    bool any = false;
    for (int level = depth; level < count(leaf.loops); level++) {
      const Loop &self = plan.loops[leaf.loops[level]];
      const bool isShort = self.tileSize <= ShortLoop && (self.vector || level + 1 == count(leaf.loops));
      const bool hot = self.unrolled || (isShort && !place.partialRows);
      pads |= self.padded;
      if (self.tileSize == 0 || self.width > 1 || self.parallel || self.onDevice() || !hot) continue;
      if (std::any_of(leaf.loops.begin() + depth, leaf.loops.end(),
                      [&](int other) { return plan.loops[other].family == self.tileFamily; })) {
        if (!now) return inside(active, place);
        moreInside = true;
        continue;
      }
      const int position = plan.counterCount(leaf, level) - first;
      const isl::pw_aff counter = dimension(rank(whole), position);
      whole = call(isl_set_eliminate, whole, isl_dim_set, position, 1);
      whole = whole.intersect(nonNegative(counter)).intersect(counter.lt_set(constant(rank(whole), self.tileSize)));
      any = true;
    }
    if (!any) continue;
    some = some.unite(counters.params());
    missing = missing.unite(whole.intersect_params(place.known).subtract(counters).params());
  }
  if (missing.is_empty()) return inside(active, place);
  const isl::set full = some.intersect(place.known).subtract(missing.coalesce()).coalesce();
  PrintContext common = place, rare = place;
  common.versioned = !moreInside;
  rare.versioned = true;
  if (full.is_empty() || disjunctsOf(full).size() > 4) return inside(active, rare);
  common.known = full;
  // The same place, with less known, keeps the bounds of the partial tiles simple.
  const Code fast = inside(restricted(active, full), common);
  const std::string test = expressions.test(full, place.known);
  if (!pads || place.partialRows || moreInside) return fast.when(test, inside(active, rare));
  // A tile that lacks only some of its lanes still has its sums in registers.
  PrintContext padded = place;
  padded.partialRows = true;
  return fast.when(test, withFullTiles(active, depth, padded, now, inside));
}

/// The values of the counter at which a leaf runs, copies in or out, or has a subscript that takes one branch.
std::vector<isl::set> Printer::casesOf(const ActiveLeaves &active, int position) const {
  std::vector<isl::set> cases = shadows(active, position);
  for (const ActiveLeaf &live : active) {
    const int dims = rankIn(live.leaf->counters);
    const auto add = [&](const isl::set &points) {
      cases.push_back(keepDims(live.points.intersect(points), dims + position, 1));
    };
    const auto addInstances = [&](const isl::set &instances) {
      add(call(isl_set_add_dims, instances, isl_dim_set, rank(live.points) - dims));
    };
    const Statement &statement = statementOf(live);
    for (const Fragment &fragment : statement.inlined)
      if (fragment.when) addInstances(*fragment.when);
    for (int index = 0; index < count(statement.accesses); index++) {
      const Access &access = statement.accesses[index];
      const Route &route = live.leaf->routes[index];
      if (route.outside) add(*route.outside);
      if (route.owner) add(*route.owner);
      if (access.cells.n_basic_map() == 1 && statement.domain.is_subset(access.cells.domain())) continue;
      // What a subscript does from row to row is no reason to cut the row.
      access.cells.foreach_basic_map([&](const isl::basic_map &branch) {
        const isl::set instances =
            call(isl_set_add_dims, isl::map(branch).domain(), isl_dim_set, rank(live.points) - dims);
        const isl::set values = keepDims(live.points.intersect(instances), dims + position, 1);
        for (const isl::basic_set &part : disjunctsOf(values))
          for (const isl::aff &constraint : inequalitiesOf(part))
            if (direction(constraint) != 0) cases.push_back(nonNegative(constraint));
      });
    }
  }
  return cases;
}

/// If the values have a gap: the few that are not part of a run, as disjoint sets of one value each. A row of a ring
/// has them where a cross-shaped stencil needs its ends later than its middle.
static std::vector<isl::set> straysOf(const isl::set &values) {
  constexpr int MostPieces = 8, MostStrays = 4;
  if (values.n_basic_set() < 2 || values.n_basic_set() > MostPieces) return {};
  std::vector<isl::set> singles, strays;
  isl::set covered = isl::set::empty(values.space());
  for (const isl::set piece : disjunctsOf(values))
    if (unflatten(piece, 0).is_single_valued())
      singles.push_back(piece);
    else
      covered = covered.unite(piece);
  if (singles.empty() || covered.is_empty() || count(singles) > MostStrays) return {};
  const isl::map upward = call(isl_map_lex_le, universe(1).space());
  if (values.apply(upward).intersect(values.apply(upward.reverse())).is_subset(values)) return {};
  for (const isl::set &single : singles) {
    if (const isl::set stray = single.subtract(covered).coalesce(); !stray.is_empty()) strays.push_back(stray);
    covered = covered.unite(single);
  }
  return strays;
}

/// A condition under which some case has no values at all, though the loop has. It does not change along the loop.
static std::optional<isl::set> rowTestOf(const isl::set &all, const std::vector<isl::set> &cases) {
  const isl::set runs = all.params();
  for (const isl::set &each : cases) {
    if (all.is_subset(each) || all.is_disjoint(each)) continue;
    const isl::set test = each.intersect(all).coalesce().gist(all).coalesce();
    isl::set rows = test.params();
    if (test.n_basic_set() == 1 && !test.involves_locals()) {
      rows = anyParameters();
      for (const isl::aff &constraint : inequalitiesOf(disjunctsOf(test)[0]))
        if (direction(constraint) == 0) rows = rows.intersect(nonNegative(constraint).params());
    } else if (!all.intersect_params(rows).is_subset(each)) {
      continue;
    }
    if (!runs.is_subset(rows)) return rows;
  }
  return std::nullopt;
}

/// The values of the counter at which each copy runs that has been jammed into the loop.
static std::vector<isl::set> copiesOf(const Plan &plan, const ActiveLeaves &active, int depth, int position) {
  std::vector<isl::set> copies;
  for (const ActiveLeaf &live : active)
    for (int level = depth + 1; level < count(live.leaf->loops); level++) {
      const Loop &inner = plan.loops[live.leaf->loops[level]];
      const int dims = rankIn(live.leaf->counters), all = rank(live.points);
      const isl::pw_aff counter = dimension(all, dims + plan.counterCount(*live.leaf, level));
      for (std::int64_t copy = 0; inner.jammed && inner.width == 1 && copy < inner.tileSize; copy++)
        copies.push_back(keepDims(live.points.intersect(counter.eq_set(constant(all, copy))), dims + position, 1));
    }
  return copies;
}

/// GCC 12 can crash on such a test where it has vector masks.
Code Printer::withoutRowTests(const ActiveLeaves &active, int depth, int position, const PrintContext &place,
                              int &spare, const Body &inside) {
  if (active.empty()) return {};
  std::optional<isl::set> rows;
  if (spare > 0 && loopOf(active, depth).vector) {
    const isl::set all = uniteWithin(shadows(active, position), place.known).intersect_params(place.known);
    rows = rowTestOf(all, casesOf(active, position));
    if (!rows) rows = rowTestOf(all, copiesOf(plan, active, depth, position));
  }
  if (!rows) return scan(active, depth, position, place, true, inside);
  spare--;
  const auto version = [&](const isl::set &known) {
    PrintContext narrower = place;
    narrower.known = known.coalesce();
    return withoutRowTests(restricted(active, narrower.known), depth, position, narrower, spare, inside);
  };
  const Code first = version(place.known.intersect(*rows));
  return first.when(expressions.test(*rows, place.known), version(place.known.subtract(*rows)));
}

Code Printer::inParts(const ActiveLeaves &active, int depth, int position, const PrintContext &place, int divisions,
                      const Body &inside) {
  if (active.empty()) return {};
  const Loop &self = loopOf(active, depth);
  const bool lastCounter = position + 1 == positionOf(active, depth) + self.width;
  const bool mayCut =
      lastCounter && !self.unrolled && !self.onDevice() && !self.parallel && !self.padded && !place.inLanes &&
      std::ranges::none_of(active, [&](const ActiveLeaf &live) { return !paddedStores(live).empty(); }) &&
      isInnermost(active, depth);
  if (!mayCut) return scan(active, depth, position, place, true, inside);
  const isl::set all = uniteWithin(shadows(active, position), place.known).intersect_params(place.known);
  if (unflatten(all, 0).is_single_valued()) return inside(active, place);
  const auto part = [&](const isl::set &values) { return restricted(active, position, values, place.known); };
  // Lanes may run in any order, so single values beside a gap need no loop that tests each value between them.
  if (const std::vector<isl::set> strays = self.vector && divisions > 0 ? straysOf(all) : std::vector<isl::set>();
      !strays.empty()) {
    Code code;
    isl::set rest = all;
    for (const isl::set &stray : strays) {
      code.append(scan(part(stray), depth, position, place, false, inside).scoped());
      rest = rest.subtract(stray);
    }
    return code.append(inParts(part(rest.coalesce()), depth, position, place, divisions - 1, inside).scoped());
  }
  const Partition partition = partitionOf(all, casesOf(active, position), divisions > 0);
  const auto knowing = [&](const isl::set &condition) {
    PrintContext narrower = place;
    narrower.known = place.known.intersect(condition).coalesce();
    return narrower;
  };

  if (partition.divide) {
    const isl::set yes = nonNegative(*partition.divide), no = yes.complement();
    const auto rest = [&](const ActiveLeaves &left, const PrintContext &here) {
      return inParts(left, depth, position, here, divisions - 1, inside);
    };
    if (direction(*partition.divide) == 0) {
      const PrintContext first = knowing(yes.params()), second = knowing(no.params());
      const Code fast = rest(restricted(active, first.known), first);
      return fast.when(expressions.test(yes.params(), place.known), rest(restricted(active, second.known), second));
    }
    const bool upward = direction(*partition.divide) > 0;
    Code both = rest(part(upward ? no : yes), place).scoped();
    return both.append(rest(part(upward ? yes : no), place).scoped());
  }
  const auto whole = [&](const ActiveLeaves &left, const PrintContext &here) {
    int spare = 7; // Enough for the partial tiles of eight jammed rows.
    return withoutRowTests(left, depth, position, here, spare, inside);
  };
  if (partition.steady.empty()) return whole(active, place);

  isl::set rows = anyParameters(), begun = universe(1), unfinished = universe(1);
  for (const isl::aff &constraint : partition.steady) {
    const isl::set holds = nonNegative(constraint);
    if (direction(constraint) == 0) rows = rows.intersect(holds.params());
    if (direction(constraint) > 0) begun = begun.intersect(holds);
    if (direction(constraint) < 0) unfinished = unfinished.intersect(holds);
  }
  const PrintContext steady = knowing(rows);
  Code code;
  for (const auto &[values, isMain] : {std::pair{begun.complement(), false},
                                       {begun.intersect(unfinished), true},
                                       {begun.subtract(unfinished), false}}) {
    const ActiveLeaves left = restricted(active, position, values.coalesce(), steady.known);
    code.append((isMain ? whole(left, steady) : scan(left, depth, position, steady, false, inside)).scoped());
  }
  const std::string test = expressions.test(rows, place.known);
  if (test.empty()) return code;
  const isl::set others = place.known.subtract(rows).coalesce();
  const PrintContext edge = disjunctsOf(others).size() == 1 ? knowing(others) : place;
  return code.when(test, whole(restricted(active, others), edge));
}

} // namespace loopweave
