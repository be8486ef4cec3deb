#include "transforms/guard/Guard.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"
#include "transforms/guard/Addresses.h"
#include "transforms/ir/Visit.h"

#include <bit>

namespace loopweave::guard {
namespace {

using namespace ir;

class GuardMaker {
public:
  GuardMaker(const Region &region, const Separations &separations, const Directive &directive,
             std::set<std::string> &taken, const std::set<int> &measuredLater)
      : region(region), separations(separations), directive(directive), translator(region), taken(taken),
        measuredLater(measuredLater) {}

  Guard run() {
    known = region.facts;
    assumed = region.assumptions.intersect(region.facts);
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
    protectDefinitions();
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
      const Expr fits = both(each.type.isSigned ? binary(value, Operator::Greater, 0 - limit)
                                                : binary(value, Operator::GreaterEqual, 0),
                             less(value, limit));
      guard.require(fits, each.text + " is too large");
      if (each.type.isSigned) limited[each.name] = fits;
    }
  }

  /// The addresses are worked out before those tests, and a `long` that stands for "no limit" has no successor.
  void protectDefinitions() {
    for (Definition &definition : guard.definitions) {
      Expr fit;
      for (const auto &[parameter, fits] : limited) {
        const auto isParameter = [&](const Expr &operand) {
          return operand.is(Expr::Kind::Name) && operand->text == parameter;
        };
        const auto computesWithIt = [&](const Expr &node) {
          return (node.is(Operator::Add) || node.is(Operator::Subtract) || node.is(Operator::Multiply)) &&
                 std::ranges::any_of(node->operands, isParameter);
        };
        const auto comparesSum = [&](const Expr &node) {
          return node->op >= Operator::Less && node->op <= Operator::NotEqual && anyNode(node, computesWithIt);
        };
        if (definition.extents.empty() && anyNode(definition.value, comparesSum)) fit = both(fit, fits);
      }
      if (fit) definition.value = choose(fit, definition.value, 0);
    }
  }

  /// The parameters with which the end of a row is the start of the next, for rows along this axis.
  isl::set rowsMeet(const Variable &variable, const CellBox &box, int axis) const {
    const int axes = count(variable.axes);
    const std::optional<isl::pw_aff> &extent = variable.axes[axis + 1].extent;
    if (!extent || variable.axes[axis + 1].reach) return isl::set::empty(known.space());
    std::vector<isl::pw_aff> same;
    for (const int each : interval(0, axes)) same.push_back(dimension(axes, each));
    same[axis] = same[axis].add(constant(axes, 1));
    same[axis + 1] = same[axis + 1].sub(extend(*extent, axes));
    return box.cells.apply(tupleOf(axes, same)).intersect(box.cells).params();
  }

  void keepRowsApart(int index) {
    const Variable &variable = region.variables[index];
    if (variable.layout == Variable::Layout::Rows) rowTables[index].insert(index);
    const CellBox &box = addresses.boxOf(index);
    const RowTests tests =
        addresses.rowsHold(variable, box, [&](int axis) { return separations.reordersRows(index, axis); });
    if (tests.unbounded) refuseUnboundedColumn(variable);
    if (tests.axes.empty()) return;
    const std::string failure = "a subscript of " + variable.name + " runs into the next row";
    // The quick tests take the cells for one box, and the strides to come in order.
    const bool looksCloser = addresses.hasTable(index) && addresses.boxesOf(index)[0].step == 1 &&
                             (tests.others || addresses.boxesOf(index).size() > 1);
    if (!looksCloser) {
      assume(tests.affine, failure);
      return guard.require(tests.others, failure);
    }
    Expr exact;
    for (const int axis : tests.axes) {
      exact = both(invoke("loopweave_rows_hold", {addresses.tableOf(index), axis}), exact);
      assumed = assumed.subtract(rowsMeet(variable, box, axis)).coalesce();
    }
    guard.require(either(allPass(tests, known), exact), failure);
  }

  Expr allPass(const RowTests &tests, const isl::set &given) const {
    const Expr affine = translator.test(tests.affine, given);
    return affine && tests.others ? both(parenthesized(affine), parenthesized(tests.others))
                                  : both(affine, tests.others);
  }

  /// The two are one array, with one shape.
  Expr areSame(int a, int b) {
    const Variable &x = region.variables[a], &y = region.variables[b];
    // What the subscripts of one are tested against says nothing of the other's.
    Variable shape = x;
    for (Axis &axis : shape.axes) axis.reach.reset();
    const RowTests rows = addresses.rowsHold(shape, boxAround(region, {a, b}, known), [](int) { return true; });
    const Expr hold = allPass(rows, assumed);
    if (rows.unbounded || (hold && hold.literal() == 0)) return {};
    Expr same = x.address == y.address ? Expr() : binary(addresses.startOf(x), Operator::Equal, addresses.startOf(y));
    for (int axis = 0; axis < count(x.axes); axis++)
      if (x.axes[axis].stride != y.axes[axis].stride)
        same = both(same, binary(translator.stride(x.axes[axis]), Operator::Equal, translator.stride(y.axes[axis])));
    if (hold) same = both(same, parenthesized(hold));
    return same ? same : 1;
  }

  void keepApart(int a, int b) {
    const Variable &x = region.variables[a], &y = region.variables[b];
    if (x.exclusive || y.exclusive || haveOtherOwners(x, y)) return;
    // The compiler's own rules are relied on only where a test would cost more than it could find.
    const bool otherTypes = haveOtherTypes(x, y);
    if (otherTypes && (x.axes.empty() || y.axes.empty() || x.hasRows() || y.hasRows())) return;
    const Separation separation = separations.required(a, b);
    if (separation == Separation::Any) return;
    const std::string failure = x.name + " and " + y.name + " overlap";
    if (x.layout == Variable::Layout::Owned && y.layout == Variable::Layout::Owned && x.axes.size() == y.axes.size() &&
        x.rowMember.empty() && y.rowMember.empty()) {
      if (separation != Separation::Apart) return;
      const Expr first = addresses.startOf(x);
      return guard.require(either(binary(first, Operator::NotEqual, addresses.startOf(y)), negated(first)), failure);
    }
    for (const int index : {a, b}) {
      if (addresses.hasRange(index)) continue;
      if (otherTypes) return;
      if (!measuredLater.contains(index) || x.hasRows() || y.hasRows()) refuseUnknownExtent(index, index == a ? b : a);
    }
    if (!addresses.hasRange(a) || !addresses.hasRange(b)) {
      const auto rangeOf = [&](int index) {
        return addresses.hasRange(index) ? addresses.rangeOf(index) : std::pair<Expr, Expr>();
      };
      return guard.openPairs.push_back({{a, b}, {rangeOf(a), rangeOf(b)}, failure});
    }
    if (x.hasRows() || y.hasRows()) {
      rowTables[a].insert(b), rowTables[b].insert(a);
      return;
    }

    const auto [xBegin, xEnd] = addresses.rangeOf(a);
    const auto [yBegin, yEnd] = addresses.rangeOf(b);
    Expr test = either(binary(xEnd, Operator::LessEqual, yBegin), binary(yEnd, Operator::LessEqual, xBegin));
    // Members of a struct behind a null pointer are never reached.
    if (x.swapped && y.swapped && x.address.find('?') != std::string::npos) test = either(test, negated(xBegin));
    const Expr same = separation == Separation::SameOrApart ? areSame(a, b) : Expr();
    if (same && same.literal() == 1) return;
    test = either(test, same);
    if (addresses.hasTable(a) && addresses.hasTable(b) &&
        (leaveRoom(x, addresses.boxesOf(a)) || leaveRoom(y, addresses.boxesOf(b)))) {
      const Expr first = addresses.tableOf(a);
      test = either(test, invoke("loopweave_apart", {first, addresses.tableOf(b)}));
    }
    guard.require(test, failure, {a, b});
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

  [[noreturn]] void refuseUnboundedColumn(const Variable &variable) const {
    throw Refusal(directive.location,
                  directive.spelling() + " needs each subscript of " + variable.name +
                      " to stay inside its row, and one depends on data",
                  {{variable.location, "declared here"}});
  }

  /// Whether a store to `other` could change which rows the table of `rows` leads to.
  bool mayChangeTable(int rows, int other) {
    const Variable &x = region.variables[rows], &y = region.variables[other];
    // The front end has seen what the table's own name stores.
    if (x.layout != Variable::Layout::Rows || x.exclusive || y.exclusive || !isWritten(region, other) ||
        x.disjoint.contains(other) || (x.address == y.address && !y.hasRows()))
      return false;
    const bool isTestedAnyway = rowTables.contains(rows) && rowTables.at(rows).contains(other);
    const bool mayBeElement = !x.rowMember.empty() && !y.isInteger && !y.hasRows();
    return y.aliasClass == "pointer" || (y.aliasClass.empty() && (isTestedAnyway || mayBeElement));
  }

  void testRowTables() {
    std::map<int, std::set<int>> changers; // By variable with rows.
    for (int rows = 0; rows < count(region.variables); rows++)
      for (int other = 0; other < count(region.variables); other++)
        if (mayChangeTable(rows, other)) changers[rows].insert(other), rowTables[rows], rowTables[other];
    if (rowTables.empty()) return;
    const auto positionOf = [&](int index) {
      return static_cast<int>(std::distance(rowTables.begin(), rowTables.find(index)));
    };
    std::vector<RowRanges> all;
    std::vector<std::string> names;
    for (const auto &[index, others] : rowTables) {
      if (!addresses.hasRange(index)) refuseUnknownExtent(index, index);
      all.push_back(addresses.rowRangesOf(index));
      for (const int other : others) all.back().avoids.insert(positionOf(other));
      if (!contains(names, region.variables[index].name)) names.push_back(region.variables[index].name);
    }
    for (const auto &[index, others] : changers)
      for (int level = 0; level < region.variables[index].tables; level++) {
        all.push_back(addresses.rangesAtLevel(index, level));
        for (const int other : others) {
          all.back().avoids.insert(positionOf(other));
          all[positionOf(other)].avoids.insert(count(all) - 1);
        }
      }
    const Expr apart = name(claimName(taken, "rows_apart"));
    guard.findings += declare(defineVariable(apart->text, intType(), 0));
    guard.work += rowsApart(apart, all, region.target, taken);
    guard.tests.push_back(
        {.holds = apart, .failure = "rows of " + join(names, " and ") + " overlap", .needsWork = true});
  }

  void checkLargeSizesPass() const {
    bool anyLarge = false;
    for (const Statement &statement : region.statements) {
      if (statement.loops.empty()) continue;
      const isl::set large = largeCallsOf(region, statement);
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
  const std::set<int> &measuredLater;
  Guard guard;
  isl::set &assumed = guard.assumed, &known = guard.known; ///< By the tests so far.
  Addresses addresses{region, guard, taken};
  std::map<std::string, Expr> limited;    ///< The signed parameters of 64 bits, each with the test of its range.
  std::map<int, std::set<int>> rowTables; ///< For each variable among rows, those that it must not overlap.
};

} // namespace

isl::set largeCallsOf(const Region &region, const Statement &statement) {
  isl::set large = region.facts;
  for (int position = 0; position < rank(statement.domain); position++) {
    const isl::set varies = ascendingAt(allPairs(statement.domain, statement.domain), position, 1).domain().params();
    if (!varies.is_disjoint(large)) large = large.intersect(varies);
  }
  return large;
}

void Guard::require(const Expr &holds, const std::string &failure, const std::vector<int> &variables) {
  if (!holds) return;
  const auto same = std::ranges::find(tests, holds, &Test::holds);
  if (same == tests.end())
    tests.push_back({.holds = holds, .failure = failure, .variables = variables});
  else
    same->variables.clear();
}

Guard makeGuard(const Region &region, const Separations &separations, const Directive &directive,
                std::set<std::string> &taken, const std::set<int> &measuredLater) {
  return GuardMaker(region, separations, directive, taken, measuredLater).run();
}

} // namespace loopweave::guard
