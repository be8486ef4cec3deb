#include "transforms/guard/Addresses.h"

#include "analysis/model/Names.h"

namespace loopweave::guard {

using namespace ir;

static bool anyAccess(const Region &region, int variable, const std::function<bool(const Access &)> &test) {
  return std::ranges::any_of(region.statements, [&](const Statement &statement) {
    return std::ranges::any_of(statement.accesses,
                               [&](const Access &access) { return access.variable == variable && test(access); });
  });
}

const CellBox &Addresses::boxOf(int variable) {
  if (!wholes.contains(variable)) wholes.emplace(variable, boxAround(region, {variable}, guard.known));
  return wholes.at(variable);
}

const std::vector<CellBox> &Addresses::boxesOf(int variable) {
  if (!parts.contains(variable)) parts.emplace(variable, boxesWithin(region, variable, boxOf(variable), guard.known));
  return parts.at(variable);
}

bool Addresses::hasRange(int variable) {
  const Variable &self = region.variables[variable];
  // Data picks its rows, and only a type or a mask limits that. The table need not be so long.
  const auto mayOverrunTable = [&](const Access &access) {
    constexpr int ByteValues = 255;
    return !access.certain && std::ranges::any_of(interval(0, self.tables), [&](int axis) {
      const isl::map rows = keepOut(access.cells, axis, 1);
      return !rows.is_single_valued() &&
             ceilingOf(distances(rows.reverse().apply_range(rows), 0), 0).value_or(0) >= ByteValues;
    });
  };
  return !anyAccess(region, variable, mayOverrunTable) && !self.address.empty() &&
         boxOf(variable).low.size() == self.axes.size();
}

Expr Addresses::value(const isl::pw_aff &function, const CellBox &box) const {
  return translator.value(function, guard.known.intersect(box.used));
}

Expr Addresses::ifUsed(const CellBox &box, const Expr &test) const {
  const Expr used = translator.test(box.used, guard.known);
  return used && test ? either(negated(parenthesized(used)), parenthesized(test)) : test;
}

Expr Addresses::define(Definition definition) {
  definition.name = claimName(taken, definition.name);
  guard.definitions.push_back(definition);
  return name(definition.name);
}

Expr Addresses::startOf(const Variable &variable) {
  Expr &start = starts[variable.address];
  const Expr pointer =
      userText(variable.address, isIdentifier(variable.address) ? Precedence::Primary : Precedence::Assignment);
  if (!start)
    start = define(defineConstant(variable.name + "_at", namedType(region.target.addressType()),
                                  cast(region.target.sizeType, pointer)));
  return start;
}

Expr Addresses::strideOf(const Variable &variable, int axis) {
  const Expr formula = translator.stride(variable.axes[axis]);
  if (!formula.is(Expr::Kind::Text)) return formula;
  Expr &stride = strides[variable.axes[axis].stride];
  if (!stride) stride = define(defineConstant(variable.name + "_stride", wideType(), formula));
  return stride;
}

/// The stride is sure not to be negative.
bool Addresses::isForward(const Variable &variable, int axis, const CellBox &box) const {
  const Expr stride = translator.stride(variable.axes[axis]);
  if (stride.literal()) return stride.literal() >= 0;
  const auto isNatural = [&](const isl::pw_aff &factor) {
    return guard.known.intersect(box.used).is_subset(nonNegative(factor).params());
  };
  if (stride.is(Expr::Kind::Name)) return isNatural(parameter(0, stride->text));
  return axis + 1 < count(variable.axes) && variable.axes[axis + 1].extent &&
         isNatural(*variable.axes[axis + 1].extent) && isForward(variable, axis + 1, box);
}

RowTests Addresses::rowsHold(const Variable &variable, const CellBox &box, const std::function<bool(int)> &matters) {
  RowTests tests{guard.known};
  if (variable.layout == Variable::Layout::Nested) return tests;
  const auto size = [&](int axis) {
    const Expr stride = strideOf(variable, axis);
    return isForward(variable, axis, box) ? stride : choose(less(stride, 0), 0 - stride, stride);
  };
  const isl::map pairs = allPairs(box.cells, box.cells);
  isl::set spills = isl::set::empty(guard.known.space());
  Expr reach = 0;        // From the first element of a row to its last.
  bool innerHold = true; // That is less than the stride of `axis`, for the axes after it.
  for (int axis = count(variable.axes) - 1; axis > variable.tables; axis--) {
    const Axis &self = variable.axes[axis];
    const std::optional<isl::pw_aff> widest = greatestOf(distances(pairs, axis), 0);
    if (!widest && !self.reach) {
      if (std::ranges::any_of(interval(variable.tables, axis), matters)) tests.unbounded = axis;
      break;
    }
    reach = self.reach
                ? userText(self.reach->second, Precedence::Unary) - userText(self.reach->first, Precedence::Unary)
                : reach + value(*widest, box) * size(axis);
    if (!self.extent || !innerHold || self.reach) {
      innerHold = matters(axis - 1);
      if (!innerHold) continue;
      tests.others = both(tests.others, less(reach, size(axis - 1)));
    } else {
      // Rows that are all one row cannot run into each other.
      isl::set several = isl::set::empty(guard.known.space());
      for (int outer = 0; outer < axis; outer++)
        several = several.unite(ascendingAt(pairs, outer, 1).domain().params());
      isl::set tooLong = widest->ge_set(*self.extent).params().intersect(several);
      if (!guard.known.intersect(box.used).is_subset(nonNegative(*self.extent).params()))
        tooLong = tooLong.intersect(widest->ge_set(self.extent->neg()).params());
      // If the rows inside need no test, neither do these.
      if (tooLong.is_disjoint(guard.known) && tests.axes.empty()) continue;
      innerHold = matters(axis - 1);
      if (!innerHold) continue;
      spills = spills.unite(tooLong);
    }
    tests.axes.push_back(axis - 1);
  }
  tests.affine = guard.known.subtract(spills.coalesce()).coalesce();
  tests.others = ifUsed(box, tests.others);
  return tests;
}

Expr Addresses::bytesFrom(const Expr &address, const Variable &variable, const Expr &elements) const {
  return elements.literal() == 0 ? address : address + variable.bytes * cast(region.target.addressType(), elements);
}

/// The first element that is touched and the one after the last, in the array or in each of its rows.
std::pair<Expr, Expr> Addresses::reachOf(const Variable &variable, const CellBox &box) {
  Expr first = 0, end = 0;
  for (int axis = variable.tables; axis < count(variable.axes); axis++) {
    if (const auto &reach = variable.axes[axis].reach)
      return {first + userText(reach->first, Precedence::Unary), end + userText(reach->second, Precedence::Unary) + 1};
    const Expr stride = strideOf(variable, axis), low = value(box.low[axis], box) * stride;
    if (axis + 1 == count(variable.axes) && stride.literal() == 1)
      return {first + low, end + value(box.high[axis].add(constant(0, 1)), box)};
    const Expr high = value(box.high[axis], box) * stride;
    const bool isPlain = low == high || isForward(variable, axis, box);
    first = first + (isPlain ? low : choose(less(stride, 0), high, low));
    end = end + (isPlain ? high : choose(less(stride, 0), low, high));
  }
  return {first, end + 1};
}

/// The corners of the box around a triangle may lie outside the array, and in its neighbour. While rows hold, the first
/// and last cell are the ends.
std::pair<Expr, Expr> Addresses::tightReachOf(const Variable &variable, const CellBox &box) {
  const auto [first, end] = reachOf(variable, box);
  const int axes = count(variable.axes);
  if (axes < 2 || variable.layout != Variable::Layout::Flat || !leastOf(box.cells, 0) || !greatestOf(box.cells, 0) ||
      box.cells.is_empty())
    return {first, end};
  const isl::set firstCell = box.cells.lexmin(), lastCell = box.cells.lexmax();
  CellBox ends = box;
  isl::set forward = guard.known;
  bool loose = false;
  for (int axis = 1; axis < axes; axis++) {
    const std::optional<isl::pw_aff> &extent = variable.axes[axis].extent;
    if (!extent || variable.axes[axis].reach) return {first, end};
    forward = forward.intersect(nonNegative(*extent).params());
    ends.low[axis] = scan::simplify(leastOf(firstCell, axis).value(), guard.known);
    ends.high[axis] = scan::simplify(greatestOf(lastCell, axis).value(), guard.known);
    const isl::pw_aff slack = box.high[axis].sub(ends.high[axis]).add(ends.low[axis]).sub(box.low[axis]);
    loose = loose || !ceilingOf(call(isl_map_from_pw_aff, slack).range().intersect_params(box.used), 0);
  }
  if (!loose) return {first, end};
  const isl::set inOrder = rowsHold(variable, box, [](int) { return true; }).affine.intersect(forward);
  const auto [exactFirst, exactEnd] = reachOf(variable, ends);
  const Expr holds = translator.test(inOrder, guard.known.intersect(box.used));
  if (!holds) return {exactFirst, exactEnd};
  return {first == exactFirst ? first : choose(holds, exactFirst, first), choose(holds, exactEnd, end)};
}

std::pair<Expr, Expr> Addresses::rangeOf(int variable) {
  if (const auto found = ranges.find(variable); found != ranges.end()) return found->second;
  const Variable &self = region.variables[variable];
  const CellBox &box = boxOf(variable);
  const auto [first, end] = tightReachOf(self, box);
  const auto named = [&](const std::string &suffix, const Expr &address) {
    return define(defineConstant(self.name + suffix, namedType(region.target.addressType()), address));
  };
  const Expr address = startOf(self);
  const Expr begin = first.literal() == 0 ? address : named("_begin", bytesFrom(address, self, first));
  const Expr used = translator.test(box.used, guard.known), past = bytesFrom(address, self, end);
  return ranges[variable] = {begin, named("_end", used ? choose(used, past, 0) : past)};
}

bool Addresses::hasTable(int variable) {
  constexpr int MostAxes = 31;
  const Variable &self = region.variables[variable];
  return !self.axes.empty() && count(self.axes) <= MostAxes && !self.hasRows() && hasRange(variable);
}

Expr Addresses::tableOf(int variable) {
  if (const auto found = tables.find(variable); found != tables.end()) return found->second;
  const Variable &self = region.variables[variable];
  const std::vector<CellBox> &boxes = boxesOf(variable);
  const int axes = count(self.axes);
  const bool steps = boxes.front().step > 1;
  std::vector<Expr> entries{count(boxes), axes + (steps ? 1 : 0), cast(wideType(), startOf(self)), self.bytes};
  for (const CellBox &box : boxes) {
    const Expr used = translator.test(box.used, guard.known);
    for (int axis = 0; axis < axes; axis++) {
      const Expr low = value(box.low[axis], box), high = value(box.high[axis], box);
      if (steps && axis + 1 == axes)
        entries.insert(entries.end(), {box.step, 0, floorDivide(high - low, box.step), 1, low, low});
      else
        entries.insert(entries.end(), {strideOf(self, axis), low, high});
    }
    // A box is empty if an axis ends before it starts.
    if (used) entries.back() = choose(used, entries.back(), entries.end()[-2] - 1);
  }
  Definition table =
      defineConstant(self.name + "_boxes", namedType("__INT64_TYPE__"), Expr({Expr::Kind::List, entries}));
  table.extents = {count(entries)};
  return tables[variable] = define(table);
}

/// Tests that `table`, which is reached through `level` subscripts, has this row, as far as that can be known.
Expr Addresses::isThere(const Variable &variable, const Expr &table, const Expr &row, int level) const {
  const std::string &size = region.target.sizeType;
  if (level > 0 && variable.layout == Variable::Layout::Owned)
    return less(cast(size, row), splice({table, userText(".size()")}));
  if (level > 0) return binary(cast(size, table), Operator::NotEqual, 0);
  return both(binary(cast(size, parenthesized(userText(variable.address))), Operator::NotEqual, 0),
              variable.knownSize ? less(row, translator.value(*variable.knownSize, guard.known)) : Expr());
}

RowRanges Addresses::rangesAtLevel(int variable, int level) {
  const Variable &self = region.variables[variable];
  RowRanges rows;
  if (!self.hasRows()) {
    std::tie(rows.begin, rows.end) = rangeOf(variable);
    return rows;
  }
  // The original uses a row only under a condition that the model does not know, as in `if (bias) bias[y][x]`.
  const auto mayLeave = [](const Statement &statement) {
    return std::ranges::any_of(statement.effects, &Effect::leaves);
  };
  const bool mayBeMissing =
      anyAccess(region, variable, std::not_fn(&Access::certain)) || std::ranges::any_of(region.statements, mayLeave);
  const CellBox &box = boxOf(variable);
  const Expr used = translator.test(box.used, guard.known);
  rows.forEachRow = [used](const Code &code) { return code.when(used); };
  Expr row = userText(self.base);
  // These two get the counters as parameters.
  isl::set touched = isl::set::empty(box.cells.space()), known = guard.known.intersect(box.used);
  if (self.tables > 1)
    for (const isl::set &each : touchedBy(region, {variable})) touched = touched.unite(each);
  for (int axis = 0; axis < level; axis++) {
    const isl::pw_aff end = box.high[axis].add(constant(0, 1));
    const LoopHead head{name(claimName(taken, "row")), wideType(), value(box.low[axis], box), value(end, box)};
    Expr exists = mayBeMissing ? isThere(self, row, head.counter, axis) : Expr();
    // An inner table may be missing, or short, where the loops skip its rows.
    if (self.tables > 1) {
      const isl::pw_aff counter = parameter(0, head.counter->text);
      touched = touched.intersect(dimension(rank(touched), axis).eq_set(parameter(rank(touched), head.counter->text)));
      known = known.intersect(counter.ge_set(box.low[axis]).intersect(counter.lt_set(end)).params());
      exists = both(translator.test(touched.params().coalesce(), known), exists);
      known = known.intersect(touched.params());
    }
    rows.forEachRow = [=, outer = rows.forEachRow](const Code &code) { return outer(code.when(exists).under(head)); };
    row = subscript(row, head.counter);
    rows.count = rows.count * value(end.sub(box.low[axis]), box);
  }
  if (used) rows.count = choose(used, rows.count, 0);
  if (level < self.tables) {
    const auto entry = [&](const isl::pw_aff &index) {
      const std::string &size = region.target.sizeType;
      return cast(size, row) + unary(Operator::SizeOf, pointee(row)) * cast(size, value(index, box));
    };
    rows.begin = entry(box.low[level]);
    rows.end = entry(box.high[level].add(constant(0, 1)));
    return rows;
  }
  if (!self.rowMember.empty()) row = splice({row, userText(self.rowMember)});
  const Expr address =
      cast(region.target.sizeType, self.layout == Variable::Layout::Owned ? splice({row, userText(".data()")}) : row);
  const auto [first, end] = reachOf(self, box);
  rows.begin = bytesFrom(address, self, first);
  rows.end = bytesFrom(address, self, end);
  return rows;
}

} // namespace loopweave::guard
