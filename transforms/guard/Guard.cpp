#include "transforms/guard/Guard.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"
#include "transforms/guard/RowTables.h"
#include "transforms/scan/context/Translator.h"

#include <bit>

namespace loopweave::guard {
namespace {

using namespace ir;
using scan::simplify;

/// The box around the cells of a variable that the source touches.
struct Extent {
  isl::set cells, used;
  std::vector<isl::pw_aff> low, high; ///< Shorter than the axes if nothing bounds one.
};

class GuardMaker {
public:
  GuardMaker(const Region &region, const Separations &separations, const Directive &directive,
             std::set<std::string> &taken)
      : region(region), separations(separations), directive(directive), translator(region), taken(taken),
        assumed(region.assumptions.intersect(region.facts)), known(region.facts) {}

  Guard run() {
    limitParameters();
    guard.require(translator.test(region.assumptions, region.facts), "a size is outside what the schedule assumes");
    known = known.intersect(simpleCover(region.assumptions));
    guard.testsSizes = !guard.tests.empty();
    for (const std::string &condition : region.conditions)
      guard.tests.push_back({parenthesized(userText(condition)), "an assumption does not hold"});
    for (int a = 0; a < count(region.variables); a++) {
      const Variable &variable = region.variables[a];
      if (variable.axes.size() > 1 && isWritten(region, a) && separations.required(a, a) != Separation::Any)
        keepRowsApart(a);
    }
    for (int a = 0; a < count(region.variables); a++)
      for (int b = a + 1; b < count(region.variables); b++) keepApart(a, b);
    testRowTables();
    checkLargeSizesPass();
    guard.known = known;
    return guard;
  }

private:
  static isl::set simpleCover(const isl::set &set) {
    return set.n_basic_set() == 1 ? set : isl::set(call(isl_set_simple_hull, set));
  }

  void assume(const isl::set &condition, const std::string &failure) {
    guard.require(translator.test(condition.coalesce(), assumed.n_basic_set() == 1 ? assumed : known), failure);
    assumed = assumed.intersect(condition).coalesce();
    if (condition.coalesce().n_basic_set() == 1) known = known.intersect(condition);
  }

  /// Bounds and subscripts are worked out in 64 bits, which sizes beyond any memory could overflow.
  void limitParameters() {
    const Expr limit = binary(cast(region.target.wideType, 1), Operator::ShiftLeft,
                              std::countr_zero(static_cast<std::uint64_t>(limits::Magnitude)));
    for (const Parameter &each : region.parameters) {
      if (!each.type.isSigned) known = known.intersect(nonNegative(parameter(0, each.name)).params());
      if (each.type.bits <= 48) continue;
      const Expr value = name(each.name);
      guard.require(both(each.type.isSigned ? binary(value, Operator::Greater, 0 - limit)
                                            : binary(value, Operator::GreaterEqual, 0),
                         less(value, limit)),
                    each.text + " is too large");
    }
  }

  Extent extentOf(const std::vector<int> &variables) const {
    const Variable &self = region.variables[variables[0]];
    const int axes = count(self.axes);
    isl::set cells = self.invariant ? universe(0) : isl::set::empty(universe(axes).space());
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses)
        if (contains(variables, access.variable))
          cells = cells.unite(keepDims(access.cells.range(), std::max(self.localDepth, 0), axes));
    cells = tidy(call(isl_set_remove_divs, cells).intersect_params(known));
    Extent extent{cells, cells.params().coalesce(), {}, {}};
    for (int axis = 0; axis < axes; axis++) {
      std::optional<isl::pw_aff> low = leastOf(cells, axis), high = greatestOf(cells, axis);
      if (const std::optional<isl::pw_aff> &size = axis == 0 ? self.knownSize : self.axes[axis].extent;
          (!low || !high) && size && (axis == 0 || self.layout == Variable::Layout::Nested))
        low = constant(0, 0), high = size->sub(constant(0, 1));
      if (!low || !high) break;
      extent.low.push_back(simplify(*low, known));
      extent.high.push_back(simplify(*high, known));
    }
    return extent;
  }

  const Extent &extentOf(int variable) {
    if (!extents.contains(variable)) extents.emplace(variable, extentOf(std::vector{variable}));
    return extents.at(variable);
  }

  Expr value(const isl::pw_aff &function, const Extent &extent) const {
    return translator.value(function, known.intersect(extent.used));
  }

  /// `test`, or that nothing is touched.
  Expr ifUsed(const Extent &extent, const Expr &test) const {
    const Expr used = translator.test(extent.used, known);
    return used && test ? either(negated(parenthesized(used)), parenthesized(test)) : test;
  }

  /// The tests that no two cells of a flat array are one element: an affine set, and C for strides that are not affine.
  std::pair<isl::set, Expr> rowsHold(const Variable &variable, const Extent &extent) const {
    isl::set spills = isl::set::empty(known.space());
    Expr test, reach = 0;
    if (variable.layout == Variable::Layout::Nested) return {spills.complement(), {}};
    for (int axis = count(variable.axes) - 1; axis > variable.tables; axis--) {
      const isl::set gaps = distances(allPairs(extent.cells, extent.cells), axis);
      const std::optional<isl::pw_aff> widest = greatestOf(gaps, 0);
      if (!widest)
        throw Refusal(directive.location,
                      directive.spelling() + " needs each subscript of " + variable.name +
                          " to stay inside its row, and one depends on data",
                      {{variable.location, "declared here"}});
      reach = reach + value(*widest, extent) * translator.stride(variable.axes[axis]);
      // Rows that are all one row cannot run into each other.
      isl::set several = isl::set::empty(known.space());
      for (int outer = 0; outer < axis; outer++)
        several = several.unite(ascendingAt(allPairs(extent.cells, extent.cells), outer, 1).domain().params());
      if (const std::optional<isl::pw_aff> &length = variable.axes[axis].extent)
        spills = spills.unite(widest->ge_set(*length).params().intersect(several));
      else
        test = both(test, less(reach, translator.stride(variable.axes[axis - 1])));
    }
    return {known.subtract(spills.coalesce()).coalesce(), ifUsed(extent, test)};
  }

  void keepRowsApart(int index) {
    const Variable &variable = region.variables[index];
    if (variable.layout == Variable::Layout::Rows) rowTables[index].insert(index);
    const auto [condition, test] = rowsHold(variable, extentOf(index));
    const std::string failure = "a subscript of " + variable.name + " runs into the next row";
    assume(condition, failure);
    guard.require(test, failure);
  }

  Expr define(const std::string &wanted, const Expr &address) {
    guard.definitions.push_back(
        defineConstant(claimName(taken, wanted), namedType(region.target.addressType()), address));
    return name(guard.definitions.back().name);
  }

  Expr startOf(const Variable &variable) {
    Expr &start = addresses[variable.address];
    const Expr pointer =
        userText(variable.address, isIdentifier(variable.address) ? Precedence::Primary : Precedence::Assignment);
    if (!start) start = define(variable.name + "_at", cast(region.target.sizeType, pointer));
    return start;
  }

  Expr bytesFrom(const Expr &address, const Variable &variable, const Expr &elements) const {
    return elements.literal() == 0 ? address : address + variable.bytes * cast(region.target.addressType(), elements);
  }

  /// The first element that is touched and the one after the last, in the array or in each of its rows.
  std::pair<Expr, Expr> reachOf(const Variable &variable, const Extent &extent) {
    Expr first = 0, last = 0;
    isl::set backwards = isl::set::empty(known.space());
    for (int axis = variable.tables; axis < count(variable.axes); axis++) {
      const Expr stride = translator.stride(variable.axes[axis]);
      const bool isLast = axis + 1 == count(variable.axes);
      first = first + value(extent.low[axis], extent) * stride;
      last = last + value(isLast && stride.literal() == 1 ? extent.high[axis].add(constant(0, 1)) : extent.high[axis],
                          extent) *
                        stride;
      if (!isLast && variable.axes[axis + 1].extent)
        backwards = backwards.unite(variable.axes[axis + 1].extent->lt_set(constant(0, 0)).params());
      else if (stride.literal().value_or(-1) < 0)
        guard.require(ifUsed(extent, binary(stride, Operator::GreaterEqual, 0)),
                      "a stride of " + variable.name + " is negative");
    }
    if (variable.axes.empty() || variable.axes.back().stride != "1") last = last + 1;
    assume(known.subtract(backwards.intersect(extent.used)), "a stride of " + variable.name + " is negative");
    return {first, last};
  }

  /// The corners of the box around a triangle may lie outside the array, and in its neighbour. While rows hold, the
  /// first and last cell are the ends.
  std::pair<Expr, Expr> tightReachOf(const Variable &variable, const Extent &extent) {
    const auto [first, last] = reachOf(variable, extent);
    const int axes = count(variable.axes);
    if (axes < 2 || variable.layout != Variable::Layout::Flat || !leastOf(extent.cells, 0) ||
        !greatestOf(extent.cells, 0) || extent.cells.is_empty())
      return {first, last};
    const isl::set firstCell = extent.cells.lexmin(), lastCell = extent.cells.lexmax();
    Extent ends = extent;
    bool loose = false;
    for (int axis = 1; axis < axes; axis++) {
      ends.low[axis] = simplify(leastOf(firstCell, axis).value(), known);
      ends.high[axis] = simplify(greatestOf(lastCell, axis).value(), known);
      const isl::pw_aff slack = extent.high[axis].sub(ends.high[axis]).add(ends.low[axis]).sub(extent.low[axis]);
      loose = loose || !ceilingOf(call(isl_map_from_pw_aff, slack).range().intersect_params(extent.used), 0);
    }
    if (!loose) return {first, last};
    const auto [condition, more] = rowsHold(variable, extent);
    if (more) return {first, last};
    const auto [exactFirst, exactLast] = reachOf(variable, ends);
    const Expr holds = translator.test(condition, known);
    if (!holds) return {exactFirst, exactLast};
    return {choose(holds, exactFirst, first), choose(holds, exactLast, last)};
  }

  /// The names of the first byte that a variable touches and of the one after the last, which is 0 if it touches none.
  std::pair<Expr, Expr> rangeOf(int index) {
    if (const auto found = ranges.find(index); found != ranges.end()) return found->second;
    const Variable &variable = region.variables[index];
    const Extent &extent = extentOf(index);
    const auto [first, last] = tightReachOf(variable, extent);
    const Expr address = startOf(variable);
    const Expr begin =
        first.literal() == 0 ? address : define(variable.name + "_begin", bytesFrom(address, variable, first));
    const Expr used = translator.test(extent.used, known), past = bytesFrom(address, variable, last);
    return ranges[index] = {begin, define(variable.name + "_end", used ? choose(used, past, 0) : past)};
  }

  /// Data picks its rows, and only a type or a mask limits that. The table need not be so long.
  bool mayOverrunTable(int index) const {
    constexpr int ByteValues = 255;
    const Variable &variable = region.variables[index];
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses)
        for (int axis = 0; access.variable == index && !access.certain && axis < variable.tables; axis++) {
          const isl::map rows = keepOut(access.cells, axis, 1);
          if (!rows.is_single_valued() &&
              ceilingOf(distances(rows.reverse().apply_range(rows), 0), 0).value_or(0) >= ByteValues)
            return true;
        }
    return false;
  }

  bool hasRange(int index) {
    return !mayOverrunTable(index) && !region.variables[index].address.empty() &&
           extentOf(index).low.size() == region.variables[index].axes.size();
  }

  void keepApart(int a, int b) {
    const Variable &x = region.variables[a], &y = region.variables[b];
    if (x.exclusive || y.exclusive || (x.owner != 0 && y.owner != 0 && x.owner != y.owner)) return;
    // The compiler's own rules are relied on only where a test would cost more than it could find.
    const bool otherTypes = !x.aliasClass.empty() && !y.aliasClass.empty() && x.aliasClass != y.aliasClass;
    if (otherTypes && (x.axes.empty() || y.axes.empty() || x.hasRows() || y.hasRows())) return;
    const Separation separation = separations.required(a, b);
    if (separation == Separation::Any) return;
    const std::string failure = x.name + " and " + y.name + " overlap";
    if (x.layout == Variable::Layout::Owned && y.layout == Variable::Layout::Owned && x.axes.size() == y.axes.size()) {
      if (separation != Separation::Apart) return;
      const Expr first = startOf(x);
      return guard.require(either(binary(first, Operator::NotEqual, startOf(y)), negated(first)), failure);
    }
    for (const int index : {a, b}) {
      if (hasRange(index)) continue;
      if (otherTypes) return;
      refuseUnknownExtent(index, index == a ? b : a);
    }
    if (x.hasRows() || y.hasRows()) {
      rowTables[a].insert(b), rowTables[b].insert(a);
      return;
    }

    const auto [xBegin, xEnd] = rangeOf(a);
    const auto [yBegin, yEnd] = rangeOf(b);
    Expr test = either(binary(xEnd, Operator::LessEqual, yBegin), binary(yEnd, Operator::LessEqual, xBegin));
    // Members of a struct behind a null pointer are never reached.
    if (x.swapped && y.swapped && x.address.find('?') != std::string::npos) test = either(test, negated(xBegin));
    if (separation == Separation::SameOrApart) {
      const auto [condition, more] = rowsHold(x, extentOf(std::vector{a, b}));
      const Expr rows = translator.test(condition, assumed);
      Expr same = binary(startOf(x), Operator::Equal, startOf(y));
      for (const Expr &part : {rows, more})
        if (part) same = both(same, parenthesized(part));
      if (rows.literal() != 0) test = either(test, same);
    }
    guard.require(test, failure);
  }

  [[noreturn]] void refuseUnknownExtent(int index, int other) const {
    const Variable &variable = region.variables[index];
    std::vector<Note> notes;
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses)
        if (access.variable == index && notes.empty() && !access.cells.is_single_valued())
          notes.push_back({access.location, "nothing tells how far " + access.spelling + " reaches"});
    if (index != other && !variable.invariant && !region.variables[other].invariant) {
      const std::string promise =
          "disjoint(" + variable.nameInPragmas() + ", " + region.variables[other].nameInPragmas() + ")";
      notes.push_back(
          {directive.location, promise + " promises that they do not", Edit{directive.location, 0, promise + " "}});
    }
    notes.push_back(
        {variable.location, "declare " + variable.name + " restrict if it overlaps nothing", variable.restrictFix});
    throw Refusal(
        directive.location,
        directive.spelling() + " needs " +
            (index == other ? "the rows of " + variable.name : variable.name + " and " + region.variables[other].name) +
            " not to overlap, which cannot be tested",
        notes);
  }

  /// The original uses a row only under a condition that the model does not know, as in `if (bias) bias[y][x]`.
  bool mayBeMissing(int index) const {
    return std::ranges::any_of(region.statements, [&](const Statement &statement) {
      return std::ranges::any_of(statement.accesses,
                                 [&](const Access &access) { return access.variable == index && !access.certain; });
    });
  }

  /// Tests that `table`, which is reached through `level` subscripts, has this row, as far as that can be known.
  Expr isThere(const Variable &variable, const Expr &table, const Expr &row, int level) const {
    const std::string &size = region.target.sizeType;
    if (level > 0 && variable.layout == Variable::Layout::Owned)
      return less(cast(size, row), splice({table, userText(".size()")}));
    if (level > 0) return binary(cast(size, table), Operator::NotEqual, 0);
    return both(binary(cast(size, parenthesized(userText(variable.address))), Operator::NotEqual, 0),
                variable.knownSize ? less(row, translator.value(*variable.knownSize, known)) : Expr());
  }

  RowRanges rowRangesOf(int index) {
    const Variable &variable = region.variables[index];
    RowRanges rows;
    if (!variable.hasRows()) {
      std::tie(rows.begin, rows.end) = rangeOf(index);
      return rows;
    }
    const Extent &extent = extentOf(index);
    const Expr used = translator.test(extent.used, known);
    rows.forEachRow = [used](const Code &code) { return code.when(used); };
    Expr row = userText(variable.base);
    for (int axis = 0; axis < variable.tables; axis++) {
      const isl::pw_aff end = extent.high[axis].add(constant(0, 1));
      const LoopHead head{name(claimName(taken, "row")), wideType(), value(extent.low[axis], extent),
                          value(end, extent)};
      const Expr exists = mayBeMissing(index) ? isThere(variable, row, head.counter, axis) : Expr();
      rows.forEachRow = [=, outer = rows.forEachRow](const Code &code) { return outer(code.when(exists).under(head)); };
      row = subscript(row, head.counter);
      rows.count = rows.count * value(end.sub(extent.low[axis]), extent);
    }
    if (used) rows.count = choose(used, rows.count, 0);
    const Expr address = cast(region.target.sizeType,
                              variable.layout == Variable::Layout::Owned ? splice({row, userText(".data()")}) : row);
    const auto [first, last] = reachOf(variable, extent);
    rows.begin = bytesFrom(address, variable, first);
    rows.end = bytesFrom(address, variable, last);
    return rows;
  }

  void testRowTables() {
    if (rowTables.empty()) return;
    std::vector<RowRanges> all;
    std::vector<std::string> names;
    for (const auto &[index, others] : rowTables) {
      if (!hasRange(index)) refuseUnknownExtent(index, index);
      all.push_back(rowRangesOf(index));
      for (const int other : others)
        all.back().avoids.insert(static_cast<int>(std::distance(rowTables.begin(), rowTables.find(other))));
      if (!contains(names, region.variables[index].name)) names.push_back(region.variables[index].name);
    }
    const Expr apart = name(claimName(taken, "rows_apart"));
    guard.work += rowsApart(apart, all, region.target, taken);
    guard.require(apart, "rows of " + join(names, " and ") + " overlap");
  }

  void checkLargeSizesPass() const {
    bool anyLarge = false;
    for (const Statement &statement : region.statements) {
      isl::set large = region.facts;
      for (int position = 0; position < rank(statement.domain); position++) {
        const isl::set varies =
            ascendingAt(allPairs(statement.domain, statement.domain), position, 1).domain().params();
        if (!varies.is_disjoint(large)) large = large.intersect(varies);
      }
      if (statement.loops.empty()) continue;
      if (statement.domain.is_empty() ? large.is_subset(assumed) : !large.is_disjoint(assumed)) return;
      anyLarge = true;
    }
    if (!anyLarge) return;
    std::vector<Note> notes;
    for (const Guard::Test &test : guard.tests)
      if (!test.failure.ends_with("overlap"))
        notes.push_back({directive.location, "the original loops would run whenever " + test.failure});
    throw Refusal(directive.location, directive.spelling() + " comes to nothing: no large size could pass its guard",
                  notes);
  }

  const Region &region;
  const Separations &separations;
  const Directive &directive;
  const scan::Translator translator;
  std::set<std::string> &taken;
  isl::set assumed; ///< All that has been tested so far.
  isl::set known;   ///< The simple part of that.
  Guard guard;
  std::map<int, Extent> extents;
  std::map<int, std::pair<Expr, Expr>> ranges;
  std::map<std::string, Expr> addresses;  ///< The names of their values as integers.
  std::map<int, std::set<int>> rowTables; ///< For each variable among rows, those that it must not overlap.
};

} // namespace

void Guard::require(const Expr &holds, const std::string &failure) {
  if (holds && std::ranges::count(tests, holds, &Test::holds) == 0) tests.push_back({holds, failure});
}

Guard makeGuard(const Region &region, const Separations &separations, const Directive &directive,
                std::set<std::string> &taken) {
  return GuardMaker(region, separations, directive, taken).run();
}

} // namespace loopweave::guard
