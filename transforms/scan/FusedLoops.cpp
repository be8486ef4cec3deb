#include "transforms/scan/FusedLoops.h"

#include "transforms/ir/Visit.h"
#include "transforms/scan/Loops.h"
#include "transforms/scan/Marks.h"
#include "transforms/scan/Versions.h"
#include "transforms/scan/context/Bounds.h"
#include "transforms/scan/device/DeviceThreads.h"

#include <numeric>

namespace loopweave::scan {
namespace {

using namespace ir;

/// The one point whose coordinates are these parameters.
isl::set pointNamed(const std::vector<std::string> &names) {
  std::vector<isl::pw_aff> values;
  for (const std::string &each : names) values.push_back(parameter(0, each));
  return tupleOf(0, values).range();
}

/// `{ [point] : point >= from }` in lexicographic order, or `<=`.
isl::set lexBeyond(const isl::set &from, bool upward) {
  return from.apply(call(upward ? isl_map_lex_le : isl_map_lex_ge, universe(rank(from)).space()));
}

/// One name for each counter of a fused loop.
std::vector<std::string> claimCounters(const std::string &prefix, int width, NameScope &names) {
  std::vector<std::string> counters;
  for (int part = 0; part < width; part++)
    counters.push_back(names.claim(prefix + (part + 1 < width ? "row" : "column")));
  return counters;
}

/// All of the box around `points`.
PointRun wholeBox(int loop, const isl::set &points, const Context &at, NameScope &names,
                  std::vector<Definition> &definitions) {
  constexpr std::int64_t LongestRow = 2048;
  const Loop &self = at.plan.loops[loop];
  PointRun run{.box = {}, .lows = {}, .extents = {}, .points = universe(self.width)};
  // The threads of a block walk a constant box where they can, which spares each a division.
  const bool inBlock = self.gpuThreads && !self.gpuBlocks;
  const std::optional<std::vector<std::int64_t>> threads = inBlock ? threadBox(at.plan, loop) : std::nullopt;
  for (int part = 0; part < self.width; part++) {
    const isl::pw_aff low = threads ? constant(0, 0) : simplify(leastOf(points, part).value(), at.known);
    isl::pw_aff high =
        threads ? constant(0, (*threads)[part] - 1) : simplify(greatestOf(points, part).value(), at.known);
    if (inBlock)
      if (const std::optional<std::int64_t> reach =
              ceilingOf(tupleOf(0, {high.sub(low)}).range().intersect_params(at.known), 0);
          reach && *reach < LongestRow)
        high = low.add(constant(0, *reach));
    const isl::pw_aff counter = dimension(self.width, part);
    run.points = run.points.intersect(counter.ge_set(extend(low, self.width)))
                     .intersect(counter.le_set(extend(high, self.width)));
    run.lows.push_back(low);
    run.extents.push_back(simplify(high.sub(low).add(constant(0, 1)), at.known));
    run.box.lows.push_back(names.define(self.name + "_low", at.value(low), definitions));
    run.box.extents.push_back(
        names.define(self.name + (part == 0 ? "_height" : "_width"), at.value(run.extents.back()), definitions));
    run.length = run.length * run.box.extents.back();
  }
  run.length = names.define(self.name + "_points", run.length, definitions);
  run.longest = run.length.literal();
  return run;
}

/// The ways to go through one run of a fused loop.
struct RunLoops {
  int depth;
  const Loop &self;
  const PointRun &run;
  const Body &body;

  Code byRows(const ActiveLeaves &active, int part, const Context &at) const {
    if (active.empty()) return {};
    if (part == self.width) return body(active, at);
    const Body next = [&](const ActiveLeaves &left, const Context &inside) { return byRows(left, part + 1, inside); };
    Context here = at;
    here.threadsOnly = part + 1 < self.width;
    here.justThreaded = at.justThreaded || (part > 0 && self.parallel);
    const int position = at.positionOf(active, depth) + part;
    return here.threadsOnly ? counterLoop(active, depth, position, here, self.parallel.has_value(), next)
                            : inParts(active, depth, position, here, 0, next);
  }

  /// Tile number `counter`.
  PointRun tileAt(const Expr &counter, NameScope &names, std::vector<Definition> &definitions) const {
    const std::int64_t size = self.cutPoints;
    const Expr done = size * counter;
    const bool even = run.length.literal() && *run.length.literal() % size == 0;
    PointRun tile = run;
    tile.start = names.define(counter->text + "_start", run.start + done, definitions);
    tile.length = even ? size : names.define(counter->text + "_length", least(run.length - done, size), definitions);
    tile.longest = size;
    tile.alignment = std::gcd(run.alignment, size);
    return tile;
  }

  Code byTiles(const ActiveLeaves &active, const Context &at) const {
    NameScope names(at.globals.taken);
    std::vector<Definition> definitions;
    const bool isLoop = run.longest.value_or(INT64_MAX) > self.cutPoints || self.parallel || self.onDevice();
    const Expr counter = isLoop ? name(names.claim(self.name.empty() ? "tile" : self.name)) : Expr();
    PointRun tile = isLoop ? tileAt(counter, names, definitions) : run;

    // The first and last point of the tile are parameters to isl, which never sees how they are worked out.
    Context inside = at;
    const auto endAt = [&](const std::string &prefix, const Expr &index) {
      const std::vector<std::string> point = claimCounters(prefix, self.width, names);
      for (const Definition &each : defineCounters(point, run.box.pointAt(index))) definitions.push_back(each);
      inside.known = inside.known.intersect(pointNamed(point).intersect(run.points).params());
      return point;
    };
    const std::vector<std::string> first = endAt("first_", tile.start),
                                   last = endAt("last_", tile.start + tile.length - 1);
    inside.known = inside.known.intersect(parameter(0, first[0]).le_set(parameter(0, last[0])).params());
    tile.cut = lexBeyond(pointNamed(first), true).intersect(lexBeyond(pointNamed(last), false)).coalesce();
    inside.runs.insert_or_assign(self.group, tile);
    inside.tileStarts.insert_or_assign(active.front().leaf->loops[depth], tile.start);

    const ActiveLeaves left = cutTo(active, *tile.cut, inside);
    const Body contents = [&](const ActiveLeaves &own, const Context &here) {
      return body(own, here).after(definitions);
    };
    if (!isLoop) return contents(left, inside);
    return marked(left, depth, {counter, wideType(), 0, divideUp(run.length, self.cutPoints)}, inside, contents);
  }

  /// A leaf that walks the tile's points is cut by that loop; any other is cut here.
  ActiveLeaves cutTo(const ActiveLeaves &active, const isl::set &tile, const Context &at) const {
    ActiveLeaves left;
    for (const ActiveLeaf &live : active) {
      const std::vector<int> &path = live.leaf->loops;
      const bool walks = std::any_of(path.begin() + depth + 1, path.end(),
                                     [&](int other) { return at.plan.loops[other].group == self.group; });
      for (const ActiveLeaf &kept :
           walks ? ActiveLeaves{live} : restricted({live}, at.positionOf(active, depth), tile, at.known))
        left.push_back(kept);
    }
    return left;
  }

  /// Sets `divides` if each point has to work out its row and column.
  Code byPoints(const ActiveLeaves &active, const Context &at, bool &divides) const {
    NameScope names(at.globals.taken);
    const Expr index = name(names.claim(self.name.empty() ? "point" : self.name));
    const std::vector<std::string> counters = claimCounters("", self.width, names);
    const isl::set point = pointNamed(counters);
    Context inside = at.knowingOnly(at.known.intersect(point.intersect(run.points).params()));
    inside.counter.clear();
    const ActiveLeaves left = restricted(active, at.positionOf(active, depth), point, inside.known);
    if (self.gpuThreads) return overThreads({active, left, depth, run, index->text, counters, at.known, body}, inside);

    const std::optional<std::int64_t> row = run.box.extents.back().literal();
    const bool inOneRow = run.longest && row && run.alignment % *run.longest == 0 && *row % *run.longest == 0;
    const auto atOffset = [&](const Expr &offset) -> Body {
      return [&, offset](const ActiveLeaves &own, Context here) {
        here.flat = {self.group, counters, run.start + offset, offset};
        std::vector<Expr> where = run.box.pointAt(inOneRow ? run.start : here.flat->index);
        if (inOneRow) where.back() = where.back() + offset;
        const Code code = body(own, here);
        divides = divides || (!inOneRow && usesAny(code, counters));
        return code.after(defineCounters(counters, where));
      };
    };
    const auto loopTo = [&](const Expr &end) {
      return marked(left, depth, {index, wideType(), 0, end}, inside, atOffset(index));
    };
    constexpr std::int64_t LongTile = 512; // A longer one gains nothing from a constant trip count.
    if (!run.longest || (!self.unrolled && (run.length.literal() || self.parallel || self.onDevice() ||
                                            *run.longest > LongTile || !isInnermost(at.plan, active, depth))))
      return loopTo(run.length);
    Code full;
    for (std::int64_t offset = 0; self.unrolled && offset < run.length.literal().value_or(*run.longest); offset++)
      full += atOffset(offset)(left, inside).scoped();
    if (run.length.literal()) return full;
    if (!self.unrolled) full = loopTo(*run.longest);
    return full.when(binary(run.length, Operator::Equal, *run.longest), loopTo(run.length));
  }

  Code walk(const ActiveLeaves &active, const Context &at) const {
    constexpr std::int64_t FewPoints = 16;
    if (self.isCut()) return byTiles(active, at);
    bool divides = false;
    const Code flat = byPoints(active, at, divides);
    const bool small = run.longest.value_or(INT64_MAX) <= FewPoints && run.box.extents.back().literal();
    const bool staysFlat = self.unrolled || self.onDevice() || small ||
                           (run.cut ? self.parallel.has_value() : !self.vector && !self.parallel);
    if (!divides || staysFlat || !isInnermost(at.plan, active, depth)) return flat;
    return byRows(run.cut ? restricted(active, at.positionOf(active, depth), *run.cut, at.known) : active, 0, at);
  }
};

} // namespace

Code fusedLoop(const ActiveLeaves &active, int depth, const Context &at, const Body &body) {
  const Loop &self = at.loopOf(active, depth);
  if (self.group >= 0 && at.runs.contains(self.group))
    return RunLoops{depth, self, at.runs.at(self.group), body}.walk(active, at);
  const isl::set points =
      uniteWithin(shadows(active, at.positionOf(active, depth), self.width), at.known).intersect_params(at.known);
  if (!self.parallel && !self.onDevice() && unflatten(points, 0).is_single_valued()) return body(active, at);

  const Expr entry = at.test(points.params());
  Context inside = entry ? at.knowing(points.params()) : at;
  NameScope names(at.globals.taken);
  std::vector<Definition> definitions;
  const PointRun run = wholeBox(active.front().leaf->loops[depth], points, inside, names, definitions);
  inside.runs.insert_or_assign(self.group, run);
  return RunLoops{depth, self, run, body}.walk(active, inside).after(definitions).when(entry);
}

} // namespace loopweave::scan
