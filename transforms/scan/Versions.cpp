#include "transforms/scan/Versions.h"

#include "analysis/dependence/Dataflow.h"
#include "transforms/scan/Loops.h"
#include "transforms/scan/Margins.h"
#include "transforms/scan/context/Bounds.h"
#include "transforms/scan/statements/Statements.h"

namespace loopweave::scan {
namespace {

using namespace ir;

/// The tiles inside some place whose loops gain from being full, as conditions on the parameters.
struct HotTiles {
  isl::set some, missing;  ///< They have a point; they lack one.
  bool moreInside = false; ///< Others are told apart further in.
  bool pads = false;
};

/// Nothing if it is not yet the place to tell them apart.
std::optional<HotTiles> hotTiles(const ActiveLeaves &active, int depth, const Context &at, bool now) {
  const Plan &plan = at.plan;
  HotTiles tiles{isl::set::empty(at.known.space()), isl::set::empty(at.known.space())};
  for (const ActiveLeaf &live : active) {
    const Leaf &leaf = *live.leaf;
    const int first = plan.counterCount(leaf, std::min(depth, count(leaf.loops)));
    const isl::set counters = keepDims(live.points, rankIn(leaf.counters) + first, rankOut(leaf.counters) - first);
    isl::set whole = counters;
    bool any = false;
    for (int level = depth; level < count(leaf.loops); level++) {
      const Loop &self = plan.loops[leaf.loops[level]];
      const bool isShort = self.tileSize <= ShortLoop && (self.vector || level + 1 == count(leaf.loops));
      const bool hot = self.unrolled || (isShort && !at.partialRows);
      tiles.pads |= self.padded;
      if (self.tileSize == 0 || self.width > 1 || self.parallel || self.onDevice() || !hot) continue;
      if (std::any_of(leaf.loops.begin() + depth, leaf.loops.end(),
                      [&](int other) { return plan.loops[other].family == self.tileFamily; })) {
        if (!now) return std::nullopt;
        tiles.moreInside = true;
        continue;
      }
      const int position = plan.counterCount(leaf, level) - first;
      const isl::pw_aff counter = dimension(rank(whole), position);
      whole = call(isl_set_eliminate, whole, isl_dim_set, position, 1);
      whole = whole.intersect(nonNegative(counter)).intersect(counter.lt_set(constant(rank(whole), self.tileSize)));
      any = true;
    }
    if (!any) continue;
    // The few tiles whose results also go to the user's variable need tests that would keep the others out of
    // registers.
    for (const Route &route : leaf.routes)
      if (route.owner && plan.buffers[route.buffer].kind == Buffer::Kind::Cache)
        tiles.missing = tiles.missing.unite(live.points.intersect(*route.owner).params());
    tiles.some = tiles.some.unite(counters.params());
    tiles.missing = tiles.missing.unite(whole.intersect_params(at.known).subtract(counters).params());
  }
  return tiles;
}

/// The values of the counter at which a leaf runs, copies in or out, or has a subscript that takes one branch.
std::vector<isl::set> casesOf(const ActiveLeaves &active, int position, const Context &at) {
  std::vector<isl::set> cases = shadows(active, position);
  for (const ActiveLeaf &live : active) {
    const int dims = rankIn(live.leaf->counters);
    const auto add = [&](const isl::set &points) {
      cases.push_back(keepDims(live.points.intersect(points), dims + position, 1));
    };
    const Statement &statement = at.statementOf(live);
    for (const Fragment &fragment : statement.inlined)
      if (fragment.when) add(live.pointsOf(*fragment.when));
    for (int index = 0; index < count(statement.accesses); index++) {
      const Access &access = statement.accesses[index];
      const Route &route = live.leaf->routes[index];
      if (route.outside) add(*route.outside);
      if (route.owner) add(*route.owner);
      if (access.cells.n_basic_map() == 1 && isInEveryInstance(access, statement)) continue;
      // What a subscript does from row to row is no reason to cut the row.
      access.cells.foreach_basic_map([&](const isl::basic_map &branch) {
        const isl::set values =
            keepDims(live.points.intersect(live.pointsOf(isl::map(branch).domain())), dims + position, 1);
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
std::vector<isl::set> straysOf(const isl::set &values) {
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
  if (!hasGap(values)) return {};
  for (const isl::set &single : singles) {
    if (const isl::set stray = single.subtract(covered).coalesce(); !stray.is_empty()) strays.push_back(stray);
    covered = covered.unite(single);
  }
  return strays;
}

/// A condition under which some case has no values at all, though the loop has. It does not change along the loop.
std::optional<isl::set> rowTestOf(const isl::set &all, const std::vector<isl::set> &cases) {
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
std::vector<isl::set> copiesOf(const Plan &plan, const ActiveLeaves &active, int depth, int position) {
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

/// The loop over one counter, which may be built several times for parts of its values.
struct PartedLoop {
  int depth, position;
  const Body &inside;

  Code plain(const ActiveLeaves &active, const Context &at) const {
    return counterLoop(active, depth, position, at, false, inside);
  }

  isl::set valuesOf(const ActiveLeaves &active, const Context &at) const {
    return uniteWithin(shadows(active, position), at.known).intersect_params(at.known);
  }

  /// A vector loop comes once for each outcome of the tests that it does not change, with up to `spare` more copies.
  /// GCC 12 can crash on such a test where it has vector masks.
  Code withoutRowTests(const ActiveLeaves &active, const Context &at, int &spare) const {
    if (active.empty()) return {};
    std::optional<isl::set> rows;
    if (spare > 0 && at.loopOf(active, depth).vector) {
      const isl::set all = valuesOf(active, at);
      rows = rowTestOf(all, casesOf(active, position, at));
      if (!rows) rows = rowTestOf(all, copiesOf(at.plan, active, depth, position));
    }
    if (!rows) return counterLoop(active, depth, position, at, true, inside);
    spare--;
    const auto version = [&](const isl::set &known) {
      return withoutRowTests(restricted(active, known), at.knowingOnly(known), spare);
    };
    const Code first = version(at.known.intersect(*rows).coalesce());
    return first.when(at.test(*rows), version(at.known.subtract(*rows).coalesce()));
  }

  Code whole(const ActiveLeaves &active, const Context &at) const {
    int spare = 7; // Enough for the partial tiles of eight jammed rows.
    return withoutRowTests(active, at, spare);
  }

  /// Lanes may run in any order, so single values beside a gap need no loop that tests each value between them.
  Code withStrays(const ActiveLeaves &active, isl::set rest, const std::vector<isl::set> &strays, int divisions,
                  const Context &at) const {
    Code code;
    for (const isl::set &stray : strays) {
      code += plain(restricted(active, position, stray, at.known), at).scoped();
      rest = rest.subtract(stray);
    }
    return code +
           inParts(restricted(active, position, rest.coalesce(), at.known), depth, position, at, divisions, inside)
               .scoped();
  }

  Code divided(const ActiveLeaves &active, const isl::aff &divide, int divisions, const Context &at) const {
    const isl::set yes = nonNegative(divide), no = yes.complement();
    if (direction(divide) == 0) {
      const auto version = [&](const Context &here) {
        return inParts(restricted(active, here.known), depth, position, here, divisions, inside);
      };
      const Code fast = version(at.knowing(yes.params()));
      return fast.when(at.test(yes.params()), version(at.knowing(no.params())));
    }
    Code both;
    for (const isl::set &values : direction(divide) > 0 ? std::array{no, yes} : std::array{yes, no})
      both += inParts(restricted(active, position, values, at.known), depth, position, at, divisions, inside).scoped();
    return both;
  }

  /// The values that make each of `steady` non-negative, apart from the few at the edges.
  Code peeled(const ActiveLeaves &active, const std::vector<isl::aff> &steady, const Context &at) const {
    isl::set rows = anyParameters(), begun = universe(1), unfinished = universe(1);
    for (const isl::aff &constraint : steady) {
      const isl::set holds = nonNegative(constraint);
      if (direction(constraint) == 0) rows = rows.intersect(holds.params());
      if (direction(constraint) > 0) begun = begun.intersect(holds);
      if (direction(constraint) < 0) unfinished = unfinished.intersect(holds);
    }
    const Context inner = at.knowing(rows);
    const auto part = [&](const isl::set &values) {
      return restricted(active, position, values.coalesce(), inner.known);
    };
    Code code = plain(part(begun.complement()), inner).scoped();
    code += whole(part(begun.intersect(unfinished)), inner).scoped();
    code += plain(part(begun.subtract(unfinished)), inner).scoped();
    const Expr test = at.test(rows);
    if (!test) return code;
    const isl::set others = at.known.subtract(rows).coalesce();
    return code.when(test,
                     whole(restricted(active, others), disjunctsOf(others).size() == 1 ? at.knowing(others) : at));
  }
};

} // namespace

Code withFullTiles(const ActiveLeaves &active, int depth, const Context &at, bool now, const Body &inside) {
  const auto sharesTeam = [&](const ActiveLeaf &live) {
    return depth < count(live.leaf->loops) && at.plan.loops[live.leaf->loops[depth]].parallel;
  };
  if (at.versioned || (at.justThreaded && std::ranges::all_of(active, sharesTeam)) || (at.onDevice && !at.kernel))
    return inside(active, at);
  const std::optional<HotTiles> tiles = hotTiles(active, depth, at, now);
  if (!tiles || tiles->missing.is_empty()) return inside(active, at);
  const isl::set full = tiles->some.intersect(at.known).subtract(tiles->missing.coalesce()).coalesce();
  // The same place, with less known, keeps the bounds of the partial tiles simple.
  Context common = at.knowingOnly(full), rare = at;
  common.versioned = !tiles->moreInside;
  rare.versioned = true;
  if (full.is_empty() || disjunctsOf(full).size() > 4) return inside(active, rare);
  const Code fast = inside(restricted(active, full), common);
  if (!tiles->pads || at.partialRows || tiles->moreInside) return fast.when(at.test(full), inside(active, rare));
  // A tile that lacks only some of its lanes still has its sums in registers.
  Context padded = at;
  padded.partialRows = true;
  return fast.when(at.test(full), withFullTiles(active, depth, padded, now, inside));
}

Code inParts(const ActiveLeaves &active, int depth, int position, const Context &at, int divisions,
             const Body &inside) {
  if (active.empty()) return {};
  const Loop &self = at.loopOf(active, depth);
  const bool lastCounter = position + 1 == at.positionOf(active, depth) + self.width;
  const bool mayCut =
      lastCounter && !self.unrolled && !self.onDevice() && (!self.parallel || (self.width > 1 && at.justThreaded)) &&
      !self.padded && !at.inLanes &&
      std::ranges::all_of(active, [&](const ActiveLeaf &live) { return paddedStores(live, at).empty(); }) &&
      isInnermost(at.plan, active, depth);
  if (!mayCut) return counterLoop(active, depth, position, at, true, inside);
  const PartedLoop parts{depth, position, inside};
  const isl::set all = parts.valuesOf(active, at);
  if (unflatten(all, 0).is_single_valued()) return inside(active, at);
  if (const std::vector<isl::set> strays = self.vector && divisions > 0 ? straysOf(all) : std::vector<isl::set>();
      !strays.empty())
    return parts.withStrays(active, all, strays, divisions - 1, at);
  std::vector<isl::set> cases = casesOf(active, position, at);
  if (!self.vector) std::ranges::move(copiesOf(at.plan, active, depth, position), std::back_inserter(cases));
  const Partition partition = partitionOf(all, cases, marginsOf(active, depth, position, at), divisions > 0);
  if (partition.divide) return parts.divided(active, *partition.divide, divisions - 1, at);
  return partition.steady.empty() ? parts.whole(active, at) : parts.peeled(active, partition.steady, at);
}

} // namespace loopweave::scan
