// A fused loop counts the points of the box around its counters. A tile of it is printed as one flat loop where that
// needs no division for each element, and otherwise row by row between its first and last point.
#include "transforms/emit/Printer.h"

#include <numeric>

namespace loopweave {

static Expr number(std::int64_t value) { return Expressions::number(value); }

/// `{ [point] : point >= from }` in lexicographic order, or `<=`.
static isl::set lexBeyond(const std::vector<std::string> &from, bool upward) {
  std::vector<isl::pw_aff> values;
  values.reserve(from.size());
  for (const std::string &name : from) values.push_back(parameter(0, name));
  const isl::set point = tupleOf(0, values).range();
  return point.apply(call(upward ? isl_map_lex_le : isl_map_lex_ge, universe(count(from)).space()));
}

std::vector<Expr> Printer::coordinates(const Walk &walk, const Expr &index) const {
  std::vector<Expr> point(walk.lows.size());
  Expr rest = index;
  for (int part = count(point) - 1; part >= 0; part--) {
    point[part] =
        expressions.add(part > 0 ? Expressions::remainder(rest, walk.extentTexts[part]) : rest, walk.lowTexts[part]);
    rest = Expressions::divide(rest, walk.extentTexts[part]);
  }
  return point;
}

std::vector<Definition> Printer::counterDefinitions(const std::vector<std::string> &counters,
                                                    const std::vector<Expr> &values) const {
  std::vector<Definition> definitions;
  definitions.reserve(counters.size());
  for (int part = 0; part < count(counters); part++)
    definitions.push_back(
        {counters[part], "const " + expressions.wideType + " " + counters[part] + " = " + values[part].text + ";"});
  return definitions;
}

Expr Printer::flatIndex(const Walk &walk, const std::vector<Expr> &point) const {
  Expr index = number(0);
  for (int part = 0; part < count(point); part++)
    index = expressions.add(expressions.multiply(index, walk.extentTexts[part]),
                            expressions.subtract(point[part], walk.lowTexts[part]));
  return index;
}

/// The offset of a cell from the flat index alone, if the array has the rows that the loop has.
std::optional<Expr> Printer::contiguousOffset(const Variable &variable, const std::vector<isl::pw_aff> &cell,
                                              const PrintContext &place) const {
  if (!place.flat || variable.layout != Variable::Layout::Flat) return std::nullopt;
  const std::vector<std::string> &counters = place.flat->counters;
  const Walk &walk = place.walks.at(place.flat->group);
  const auto moves = [&](const isl::pw_aff &value) {
    return std::ranges::any_of(counters, [&](const std::string &name) { return involves(value, name); });
  };
  const int first = static_cast<int>(std::ranges::find_if(cell, moves) - cell.begin()), width = count(counters);
  if (first + width > count(cell)) return std::nullopt;
  Expr offset = number(0);
  for (int axis = 0; axis < count(cell); axis++) {
    const int part = axis - first;
    isl::pw_aff rest = cell[axis];
    if (part >= 0 && part < width)
      rest = simplify(rest.sub(parameter(0, counters[part])).add(walk.lows[part]), place.known);
    const std::optional<isl::pw_aff> &extent = variable.axes[axis].extent;
    if (moves(rest) || (part > 0 && part < width &&
                        (!extent || !extent->ne_set(walk.extents[part]).params().is_disjoint(place.known))))
      return std::nullopt;
    Expr coordinate = expressions.value(rest, place.known);
    if (part == width - 1) coordinate = expressions.add(place.flat->index, coordinate);
    offset = expressions.add(offset, expressions.multiply(coordinate, expressions.stride(variable.axes[axis])));
  }
  return offset;
}

Code Printer::fusedLoop(const ActiveLeaves &active, int depth, const PrintContext &place) {
  const Loop &self = loopOf(active, depth);
  const isl::set points =
      uniteWithin(shadows(active, positionOf(active, depth), self.width), place.known).intersect_params(place.known);
  const bool continues = self.group >= 0 && place.walks.contains(self.group);
  if (!continues && !self.parallel && !self.onDevice() && unflatten(points, 0).is_single_valued())
    return body(active, depth, place);

  Names names(*this);
  std::vector<Definition> definitions;
  PrintContext inside = place;
  std::string entry;
  if (!continues) {
    entry = expressions.test(points.params(), place.known);
    if (!entry.empty()) inside.known = place.known.intersect(points.params()).coalesce();
    Walk walk{{}, {}, {}, {}, universe(self.width), number(0), number(1)};
    // The threads of a block walk a constant box where they can, which spares each a division.
    const bool inBlock = self.gpuThreads && !self.gpuBlocks;
    const std::optional<std::vector<std::int64_t>> threads =
        inBlock ? threadBox(plan, active.front().leaf->loops[depth]) : std::nullopt;
    for (int part = 0; part < self.width; part++) {
      constexpr std::int64_t LongestRow = 2048;
      const isl::pw_aff low = threads ? constant(0, 0) : simplify(leastOf(points, part).value(), inside.known);
      isl::pw_aff high =
          threads ? constant(0, (*threads)[part] - 1) : simplify(greatestOf(points, part).value(), inside.known);
      if (inBlock)
        if (const std::optional<std::int64_t> reach =
                ceilingOf(tupleOf(0, {high.sub(low)}).range().intersect_params(inside.known), 0);
            reach && *reach < LongestRow)
          high = low.add(constant(0, *reach));
      const isl::pw_aff counter = dimension(self.width, part);
      walk.box = walk.box.intersect(counter.ge_set(extend(low, self.width)))
                     .intersect(counter.le_set(extend(high, self.width)));
      walk.lows.push_back(low);
      walk.extents.push_back(simplify(high.sub(low).add(constant(0, 1)), inside.known));
      walk.lowTexts.push_back(names.define(self.name + "_low", expressions.value(low, inside.known), definitions));
      walk.extentTexts.push_back(names.define(self.name + (part == 0 ? "_height" : "_width"),
                                              expressions.value(walk.extents.back(), inside.known), definitions));
      walk.length = expressions.multiply(walk.length, walk.extentTexts.back());
    }
    walk.length = names.define(self.name + "_points", walk.length, definitions);
    walk.longest = walk.length.literal;
    inside.walks.insert_or_assign(self.group, walk);
  }
  const Walk walk = inside.walks.at(self.group);
  if (self.isCut()) return tiles(active, depth, walk, inside).after(definitions).when(entry);

  constexpr std::int64_t FewPoints = 16;
  bool divides = false;
  Code code = flatPoints(active, depth, walk, inside, divides);
  const bool small = walk.longest.value_or(INT64_MAX) <= FewPoints && walk.extentTexts.back().literal;
  const bool staysFlat = self.unrolled || self.onDevice() || small ||
                         (walk.cut ? self.parallel.has_value() : !self.vector && !self.parallel);
  if (divides && !staysFlat && isInnermost(active, depth))
    code = rows(walk.cut ? restricted(active, positionOf(active, depth), *walk.cut, inside.known) : active, depth, 0,
                inside);
  return code.after(definitions).when(entry);
}

Code Printer::rows(const ActiveLeaves &active, int depth, int part, const PrintContext &place) {
  if (active.empty()) return {};
  const Loop &self = loopOf(active, depth);
  if (part == self.width) return body(active, depth, place);
  const Body next = [&](const ActiveLeaves &left, const PrintContext &inside) {
    return rows(left, depth, part + 1, inside);
  };
  PrintContext here = place;
  here.threadsOnly = part + 1 < self.width;
  here.justThreaded = place.justThreaded || (part > 0 && self.parallel);
  const int position = positionOf(active, depth) + part;
  return here.threadsOnly ? scan(active, depth, position, here, self.parallel.has_value(), next)
                          : inParts(active, depth, position, here, 0, next);
}

Code Printer::tiles(const ActiveLeaves &active, int depth, const Walk &walk, const PrintContext &place) {
  const Loop &self = loopOf(active, depth);
  const int index = active.front().leaf->loops[depth], position = positionOf(active, depth);
  const std::int64_t size = self.cutPoints;
  Names names(*this);
  std::vector<Definition> definitions;
  Walk tile = walk;
  Head head;
  if (walk.longest.value_or(INT64_MAX) > size || self.parallel || self.onDevice()) {
    const std::string name = names.claim(self.name.empty() ? "tile" : self.name);
    const Expr tiles = expressions.divideUp(walk.length, size);
    head.text =
        "for (" + expressions.wideType + " " + name + " = 0; " + name + " < " + tiles.text + "; " + name + "++)";
    if (self.onDevice()) head.range = {expressions.wideType, name, number(0), tiles};
    const Expr done = expressions.multiply(number(size), {name});
    tile.start = names.define(name + "_start", expressions.add(walk.start, done), definitions);
    const bool even = walk.length.literal && *walk.length.literal % size == 0;
    tile.length =
        even ? number(size)
             : names.define(name + "_length", Expressions::least(expressions.subtract(walk.length, done), number(size)),
                            definitions);
    tile.longest = size;
    tile.alignment = std::gcd(walk.alignment, size);
  }

  // The first and last point of the tile are parameters to isl, which never sees how they are worked out.
  PrintContext inside = place;
  inside.beforeLoop = nullptr;
  std::array<std::vector<std::string>, 2> ends;
  for (const int side : {0, 1}) {
    const std::vector<Expr> point = coordinates(
        tile, side == 0 ? tile.start : expressions.subtract(expressions.add(tile.start, tile.length), number(1)));
    std::vector<isl::pw_aff> values;
    for (int part = 0; part < self.width; part++) {
      const std::string name =
          names.claim(std::string(side == 0 ? "first" : "last") + (part + 1 < self.width ? "_row" : "_column"));
      definitions.push_back({name, "const " + expressions.wideType + " " + name + " = " + point[part].text + ";"});
      ends[side].push_back(name);
      values.push_back(parameter(0, name));
    }
    inside.known = inside.known.intersect(tupleOf(0, values).range().intersect(walk.box).params());
  }
  inside.known = inside.known.intersect(parameter(0, ends[0][0]).le_set(parameter(0, ends[1][0])).params());
  tile.cut = lexBeyond(ends[0], true).intersect(lexBeyond(ends[1], false)).coalesce();
  inside.walks.insert_or_assign(self.group, tile);
  inside.tileStarts.insert_or_assign(index, tile.start);

  // A leaf that walks the tile's points is cut by that loop; any other is cut here.
  ActiveLeaves left;
  for (const ActiveLeaf &live : active) {
    const std::vector<int> &path = live.leaf->loops;
    const bool walks = std::any_of(path.begin() + depth + 1, path.end(),
                                   [&](int other) { return plan.loops[other].group == self.group; });
    for (const ActiveLeaf &kept : walks ? ActiveLeaves{live} : restricted({live}, position, *tile.cut, inside.known))
      left.push_back(kept);
  }
  const Body contents = [&](const ActiveLeaves &own, const PrintContext &here) {
    return body(own, depth, here).after(definitions);
  };
  return head.text.empty() ? contents(left, inside) : marked(left, depth, head, inside, contents);
}

Code Printer::flatPoints(const ActiveLeaves &active, int depth, const Walk &walk, const PrintContext &place,
                         bool &divides) {
  const Loop &self = loopOf(active, depth);
  Names names(*this);
  const std::string name = names.claim(self.name.empty() ? "point" : self.name);
  std::vector<std::string> counters;
  std::vector<isl::pw_aff> values;
  for (int part = 0; part < self.width; part++) {
    counters.push_back(names.claim(part + 1 < self.width ? "row" : "column"));
    values.push_back(parameter(0, counters.back()));
  }
  const isl::set point = tupleOf(0, values).range();
  PrintContext inside = place;
  inside.known = place.known.intersect(point.intersect(walk.box).params());
  inside.counter.clear();
  inside.beforeLoop = nullptr;
  const ActiveLeaves left = restricted(active, positionOf(active, depth), point, inside.known);

  if (self.gpuThreads) return overThreads({active, left, depth, walk, name, counters, place.known}, inside);

  const std::optional<std::int64_t> row = walk.extentTexts.back().literal;
  const bool inOneRow = walk.longest && row && walk.alignment % *walk.longest == 0 && *row % *walk.longest == 0;
  const auto at = [&](const Expr &offset) -> Body {
    return [&, offset](const ActiveLeaves &own, const PrintContext &outer) {
      PrintContext here = outer;
      here.flat = {self.group, counters, expressions.add(walk.start, offset), offset};
      std::vector<Expr> where = coordinates(walk, inOneRow ? walk.start : here.flat->index);
      if (inOneRow) where.back() = expressions.add(where.back(), offset);
      const Code code = body(own, depth, here);
      divides =
          divides || (!inOneRow && std::ranges::any_of(counters, [&](const auto &each) { return code.uses(each); }));
      return code.after(counterDefinitions(counters, where));
    };
  };
  const auto loopTo = [&](const Expr &end) {
    const std::string text = "for (" + expressions.wideType + " " + name + " = 0; " + name + " < " +
                             end.at(Expr::Shift) + "; " + name + "++)";
    return marked(left, depth, {text, {}, Range{expressions.wideType, name, number(0), end}}, inside, at({name}));
  };
  constexpr std::int64_t LongTile = 512; // A longer one gains nothing from a constant trip count.
  if (!walk.longest || (!self.unrolled && (walk.length.literal || self.parallel || self.onDevice() ||
                                           *walk.longest > LongTile || !isInnermost(active, depth))))
    return loopTo(walk.length);
  Code full;
  for (std::int64_t offset = 0; self.unrolled && offset < walk.length.literal.value_or(*walk.longest); offset++)
    full.append(at(number(offset))(left, inside).scoped());
  if (walk.length.literal) return full;
  if (!self.unrolled) full = loopTo(number(*walk.longest));
  return full.when(walk.length.text + " == " + std::to_string(*walk.longest), loopTo(walk.length));
}

} // namespace loopweave
