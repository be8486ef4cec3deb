#include "transforms/emit/Guard.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"

#include <bit>

namespace loopweave {
namespace {

/// The box around the cells of a variable that the source touches.
struct Extent {
  isl::set cells, used;
  std::vector<isl::pw_aff> low, high; ///< Shorter than the axes if nothing bounds one.
};

class GuardMaker {
public:
  GuardMaker(const Region &region, const Separations &separations, const Directive &directive,
             const Expressions &expressions, std::set<std::string> &taken)
      : region(region), separations(separations), directive(directive), expressions(expressions), taken(taken),
        assumed(region.assumptions.intersect(region.facts)), known(region.facts) {}

  Guard run() {
    limitParameters();
    if (const std::string test = expressions.test(region.assumptions, region.facts); !test.empty())
      add(test, "a size is outside what the schedule assumes");
    known = known.intersect(simpleCover(region.assumptions));
    guard.testsSizes = !guard.tests.empty();
    for (const std::string &condition : region.conditions)
      guard.tests.push_back({"(" + condition + ")", "an assumption does not hold"});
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

  void add(const std::string &test, const std::string &failure) {
    if (!test.empty() &&
        std::ranges::none_of(guard.tests, [&](const Guard::Test &other) { return other.code == test; }))
      guard.tests.push_back({test, failure});
  }

  void assume(const isl::set &condition, const std::string &failure) {
    add(expressions.test(condition.coalesce(), assumed.n_basic_set() == 1 ? assumed : known), failure);
    assumed = assumed.intersect(condition).coalesce();
    if (condition.coalesce().n_basic_set() == 1) known = known.intersect(condition);
  }

  /// Bounds and subscripts are worked out in 64 bits, which sizes beyond any memory could overflow.
  void limitParameters() {
    const std::string limit = "(" + region.target.wideType + ")1 << " +
                              std::to_string(std::countr_zero(static_cast<std::uint64_t>(limits::Magnitude)));
    for (const Parameter &each : region.parameters) {
      if (!each.type.isSigned) known = known.intersect(nonNegative(parameter(0, each.name)).params());
      if (each.type.bits > 48)
        add(each.name + (each.type.isSigned ? " > -(" + limit + ")" : " >= 0") + " && " + each.name + " < " + limit,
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
    return expressions.value(function, known.intersect(extent.used));
  }

  /// `test`, or that nothing is touched.
  std::string ifUsed(const Extent &extent, const std::string &test) const {
    const std::string used = expressions.test(extent.used, known);
    return used.empty() ? test : "!(" + used + ") || (" + test + ")";
  }

  /// The tests that no two cells of a flat array are one element: an affine set, and C for strides that are not affine.
  std::pair<isl::set, std::string> rowsHold(const Variable &variable, const Extent &extent) const {
    isl::set spills = isl::set::empty(known.space());
    std::vector<std::string> tests;
    if (variable.layout == Variable::Layout::Nested) return {spills.complement(), ""};
    Expr reach = Expressions::number(0);
    for (int axis = count(variable.axes) - 1; axis > variable.tables; axis--) {
      const isl::set gaps = distances(allPairs(extent.cells, extent.cells), axis);
      const std::optional<isl::pw_aff> widest = greatestOf(gaps, 0);
      if (!widest)
        throw Refusal(directive.location,
                      directive.spelling() + " needs each subscript of " + variable.name +
                          " to stay inside its row, and one depends on data",
                      {{variable.location, "declared here"}});
      reach =
          expressions.add(reach, expressions.multiply(value(*widest, extent), expressions.stride(variable.axes[axis])));
      // Rows that are all one row cannot run into each other.
      isl::set several = isl::set::empty(known.space());
      for (int outer = 0; outer < axis; outer++)
        several = several.unite(ascendingAt(allPairs(extent.cells, extent.cells), outer, 1).domain().params());
      if (const std::optional<isl::pw_aff> &length = variable.axes[axis].extent)
        spills = spills.unite(widest->ge_set(*length).params().intersect(several));
      else
        tests.push_back(Expressions::compare(reach, "<", expressions.stride(variable.axes[axis - 1])).text);
    }
    return {known.subtract(spills.coalesce()).coalesce(), tests.empty() ? "" : ifUsed(extent, join(tests, " && "))};
  }

  void keepRowsApart(int index) {
    const Variable &variable = region.variables[index];
    if (variable.layout == Variable::Layout::Rows) rowTables.insert(index);
    const auto [condition, test] = rowsHold(variable, extentOf(index));
    const std::string failure = "a subscript of " + variable.name + " runs into the next row";
    assume(condition, failure);
    add(test, failure);
  }

  std::string addressOf(const Variable &variable) {
    const auto [entry, isNew] = addresses.try_emplace(variable.address);
    if (!isNew) return entry->second;
    entry->second = claimName(taken, variable.name + "_at");
    const std::string &type = region.target.sizeType, &address = variable.address;
    const std::string pointer = identifiersIn(address).contains(address) ? address : "(" + address + ")";
    guard.definitions.push_back({entry->second, "const " + addressType(region.target) + " " + entry->second + " = (" +
                                                    type + ")" + pointer + ";"});
    return entry->second;
  }

  std::string bytesFrom(const std::string &address, const Variable &variable, const Expr &elements) const {
    if (elements.literal == 0) return address;
    return address + " + " + (variable.bytes == 1 ? "" : std::to_string(variable.bytes) + " * ") + "(" +
           addressType(region.target) + ")" + elements.at(Expr::Unary);
  }

  /// The first element that is touched and the one after the last, in the array or in each of its rows.
  std::pair<Expr, Expr> reachOf(const Variable &variable, const Extent &extent) {
    Expr first = Expressions::number(0), last = Expressions::number(0);
    isl::set backwards = isl::set::empty(known.space());
    for (int axis = variable.tables; axis < count(variable.axes); axis++) {
      const Expr stride = expressions.stride(variable.axes[axis]);
      const bool isLast = axis + 1 == count(variable.axes);
      first = expressions.add(first, expressions.multiply(value(extent.low[axis], extent), stride));
      last = expressions.add(
          last,
          expressions.multiply(
              value(isLast && stride.literal == 1 ? extent.high[axis].add(constant(0, 1)) : extent.high[axis], extent),
              stride));
      if (!isLast && variable.axes[axis + 1].extent)
        backwards = backwards.unite(variable.axes[axis + 1].extent->lt_set(constant(0, 0)).params());
      else if (stride.literal.value_or(-1) < 0)
        add(ifUsed(extent, Expressions::compare(stride, ">=", Expressions::number(0)).text),
            "a stride of " + variable.name + " is negative");
    }
    if (variable.axes.empty() || variable.axes.back().stride != "1")
      last = expressions.add(last, Expressions::number(1));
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
    if (!more.empty()) return {first, last};
    const auto [exactFirst, exactLast] = reachOf(variable, ends);
    const Expr holds{expressions.test(condition, known), Expr::Or};
    if (holds.text.empty()) return {exactFirst, exactLast};
    return {Expressions::choose(holds, exactFirst, first), Expressions::choose(holds, exactLast, last)};
  }

  /// The names of the first byte that a variable touches and of the one after the last, which is 0 if it touches none.
  std::pair<std::string, std::string> rangeOf(int index) {
    if (const auto found = ranges.find(index); found != ranges.end()) return found->second;
    const Variable &variable = region.variables[index];
    const Extent &extent = extentOf(index);
    const auto [first, last] = tightReachOf(variable, extent);
    const std::string address = addressOf(variable);
    const std::string begin = first.literal == 0 ? address : claimName(taken, variable.name + "_begin"),
                      end = claimName(taken, variable.name + "_end");
    const std::string used = expressions.test(extent.used, known), past = bytesFrom(address, variable, last);
    const std::string type = "const " + addressType(region.target) + " ";
    if (begin != address)
      guard.definitions.push_back({begin, type + begin + " = " + bytesFrom(address, variable, first) + ";"});
    guard.definitions.push_back({end, type + end + " = " + (used.empty() ? past : used + " ? " + past + " : 0") + ";"});
    return ranges[index] = {begin, end};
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
      if (separation == Separation::Apart) add(addressOf(x) + " != " + addressOf(y) + " || !" + addressOf(x), failure);
      return;
    }
    for (const int index : {a, b}) {
      if (hasRange(index)) continue;
      if (otherTypes) return;
      refuseUnknownExtent(index, index == a ? b : a);
    }
    if (x.hasRows() || y.hasRows()) return rowTables.insert({a, b});

    const auto [xBegin, xEnd] = rangeOf(a);
    const auto [yBegin, yEnd] = rangeOf(b);
    std::string test = xEnd + " <= " + yBegin + " || " + yEnd + " <= " + xBegin;
    // Members of a struct behind a null pointer are never reached.
    if (x.swapped && y.swapped && x.address.find('?') != std::string::npos) test += " || !" + xBegin;
    if (separation == Separation::SameOrApart) {
      const auto [condition, more] = rowsHold(x, extentOf(std::vector{a, b}));
      std::vector<std::string> same{addressOf(x) + " == " + addressOf(y)};
      for (const std::string &part : {expressions.test(condition, assumed), more})
        if (!part.empty()) same.push_back("(" + part + ")");
      if (!contains(same, "(0)")) test += same.size() == 1 ? " || " + same[0] : " || (" + join(same, " && ") + ")";
    }
    add(test, failure);
  }

  [[noreturn]] void refuseUnknownExtent(int index, int other) const {
    const Variable &variable = region.variables[index];
    std::vector<Note> notes;
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses)
        if (access.variable == index && notes.empty() && !access.cells.is_single_valued())
          notes.push_back({access.location, "nothing tells how far " + access.spelling + " reaches"});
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
  std::string isThere(const Variable &variable, const std::string &table, const std::string &row, int level) const {
    const std::string &size = region.target.sizeType;
    if (level > 0)
      return variable.layout == Variable::Layout::Owned ? "(" + size + ")" + row + " < " + table + ".size()"
                                                        : "(" + size + ")" + table + " != 0";
    return "(" + size + ")(" + variable.address + ") != 0" +
           (variable.knownSize ? " && " + row + " < " + expressions.value(*variable.knownSize, known).at(Expr::Shift)
                               : "");
  }

  void testRowTables() {
    if (rowTables.empty()) return;
    std::vector<RowRanges> all;
    std::vector<std::string> names;
    for (const int index : rowTables) {
      const Variable &variable = region.variables[index];
      if (!hasRange(index)) refuseUnknownExtent(index, index);
      names.push_back(variable.name);
      RowRanges &rows = all.emplace_back(RowRanges{{}, "1", "", "", isWritten(region, index)});
      if (!variable.hasRows()) {
        std::tie(rows.begin, rows.end) = rangeOf(index);
        continue;
      }
      const Extent &extent = extentOf(index);
      std::string row = variable.base;
      Expr total = Expressions::number(1);
      const std::string used = expressions.test(extent.used, known);
      if (!used.empty()) rows.loops.push_back("if (" + used + ")");
      for (int axis = 0; axis < variable.tables; axis++) {
        const std::string name = claimName(taken, "row");
        rows.loops.push_back(
            "for (" + region.target.wideType + " " + name + " = " + value(extent.low[axis], extent).text + "; " + name +
            " < " + value(extent.high[axis].add(constant(0, 1)), extent).at(Expr::Shift) + "; " + name + "++)");
        if (mayBeMissing(index)) rows.loops.push_back("if (" + isThere(variable, row, name, axis) + ")");
        row += "[" + name + "]";
        total = expressions.multiply(total, value(extent.high[axis].sub(extent.low[axis]).add(constant(0, 1)), extent));
      }
      const std::string address =
          "(" + region.target.sizeType + ")" + row + (variable.layout == Variable::Layout::Owned ? ".data()" : "");
      rows.count = used.empty() ? total.at(Expr::Sum) : "(" + used + " ? " + total.text + " : 0)";
      const auto [first, last] = reachOf(variable, extent);
      rows.begin = bytesFrom(address, variable, first);
      rows.end = bytesFrom(address, variable, last);
    }
    const std::string name = claimName(taken, "rows_apart");
    guard.definitions.push_back(rowsApart(name, all, region.target, taken));
    add(name, "rows of " + join(names, " and ") + " overlap");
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
  const Expressions &expressions;
  std::set<std::string> &taken;
  isl::set assumed; ///< All that has been tested so far.
  isl::set known;   ///< The simple part of that.
  Guard guard;
  std::map<int, Extent> extents;
  std::map<int, std::pair<std::string, std::string>> ranges;
  std::map<std::string, std::string> addresses; ///< The names of their values as integers.
  std::set<int> rowTables;
};

} // namespace

Guard makeGuard(const Region &region, const Separations &separations, const Directive &directive,
                const Expressions &expressions, std::set<std::string> &taken) {
  return GuardMaker(region, separations, directive, expressions, taken).run();
}

} // namespace loopweave
