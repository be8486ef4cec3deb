#include "transforms/guard/DeviceSpans.h"

#include "analysis/model/Names.h"
#include "transforms/guard/PackedRows.h"
#include "transforms/guard/Scouts.h"
#include "transforms/ir/NameScope.h"
#include "transforms/print/Expressions.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::guard {
namespace {

using namespace ir;
using scan::DeviceData;
using scan::DeviceSpan;

/// The offsets of the first and the last element of some cells, where `used` holds.
struct EndOffsets {
  Expr used, first, last;
};

class Spanner {
public:
  Spanner(const Region &region, const DevicePlan &plan, const Options &options, Guard &guard,
          std::set<std::string> &taken)
      : region(region), options(options), translator(region), guard(guard), taken(taken), data{plan} {}

  DeviceData run() {
    std::map<int, Expr> sizes;
    for (const auto &[variable, array] : data.plan.arrays)
      if (!region.variables[variable].hasRows()) sizes[variable] = measure(variable, array);
    runInGuard(scouting + scouts(region, data.plan.scouts, open, options, guard.known, taken), open, region.target,
               guard);
    for (const auto &[variable, array] : data.plan.arrays) {
      if (!sizes.contains(variable)) sizes[variable] = packRows(region, variable, guard.known, taken, data);
      declareSpan(variable, array, sizes.at(variable));
    }
    if (std::ranges::any_of(region.statements, [](const Statement &each) { return !each.ending().empty(); }))
      data.exit = claimName(taken, "loops_ended");
    widenOverlaps();

    using Kind = Transfer::Kind;
    using Test = bool (*)(const DeviceArray &);
    const auto transfer = [&](Code &code, Kind how, Test applies) {
      for (const auto &[variable, array] : data.plan.arrays)
        if (!region.variables[variable].resident && applies(array)) code += data.spans.at(variable).moved(how);
    };
    const Test any = [](const DeviceArray &) { return true; };
    if (data.plan.takesTurns)
      for (Code *code : {&data.enter, &data.resume}) *code += evaluate(invoke("loopweave_await_turn"));
    // Copies in come first and copies out last, so that they happen where several arrays share one section.
    for (const auto &[variable, array] : data.plan.arrays)
      if (!region.variables[variable].resident && array.copiedIn) data.enter += copyIn(variable);
    transfer(data.enter, Kind::Allocate, [](const DeviceArray &array) { return !array.copiedIn; });
    transfer(data.leave, Kind::Release, [](const DeviceArray &array) { return !array.copiedOut; });
    transfer(data.leave, Kind::CopyOut, [](const DeviceArray &array) { return array.copiedOut; });
    transfer(data.pause, Kind::ToHost, [](const DeviceArray &array) { return array.written; });
    transfer(data.pause, Kind::Release, any);
    transfer(data.resume, Kind::Allocate, any);
    transfer(data.resume, Kind::ToDevice, any);
    if (data.plan.takesTurns)
      for (Code *code : {&data.leave, &data.pause}) *code += evaluate(invoke("loopweave_end_turn"));
    return data;
  }

private:
  /// Declares something at the start, under a new name.
  Expr enter(const Definition &definition, bool mayGoUnused = false) {
    return declareIn(data.enter, definition, mayGoUnused);
  }

  Expr declareIn(Code &code, Definition definition, bool mayGoUnused = false) {
    definition.name = claimName(taken, definition.name);
    code += declare(definition.maybeUnused(mayGoUnused));
    return name(definition.name);
  }

  static std::vector<isl::pw_aff> corner(const isl::set &cells, bool greatest) {
    std::vector<isl::pw_aff> point;
    for (const int axis : interval(0, rank(cells)))
      point.push_back((greatest ? greatestOf(cells, axis) : leastOf(cells, axis)).value());
    return point;
  }

  static bool hasCorners(const isl::set &cells) {
    return tupleOf(0, corner(cells, false)).range().is_subset(cells) &&
           tupleOf(0, corner(cells, true)).range().is_subset(cells);
  }

  /// A shape that lacks the corners of its box starts and ends in its first and last row, as long as rows do not spill.
  EndOffsets reachOf(const Variable &variable, const isl::set &cells) {
    const isl::set where = guard.known.intersect(cells.params()).coalesce();
    const Expr used = translator.test(cells.params(), guard.known);
    const auto offset = [&](const std::vector<isl::pw_aff> &cell) {
      std::vector<Expr> coordinates;
      for (const isl::pw_aff &each : cell) coordinates.push_back(translator.value(each, where));
      return translator.offset(variable, coordinates);
    };
    const std::vector<isl::pw_aff> low = corner(cells, false), high = corner(cells, true);
    const bool isBox = hasCorners(cells);
    std::vector<isl::pw_aff> row(low.size(), constant(0, 0));
    for (int axis = count(low) - 1; axis >= 0; axis--) {
      const Expr stride = translator.stride(variable.axes[axis]);
      const std::optional<isl::pw_aff> &length = axis + 1 < count(low) ? variable.axes[axis + 1].extent : std::nullopt;
      const Expr inner = isBox ? 0 : offset(row);
      const bool evident =
          (stride.literal() && inner.literal() && stride.literal() >= inner.literal()) ||
          (length && (isBox ? *length : length->sub(row[axis + 1])).lt_set(constant(0, 0)).params().is_disjoint(where));
      if (const Expr holds = binary(stride, Operator::GreaterEqual, inner); !evident)
        guard.require(used ? parenthesized(either(negated(parenthesized(used)), holds)) : holds,
                      isBox ? "a stride of " + variable.name + " is negative"
                            : "a subscript of " + variable.name + " runs into the next row");
      row[axis] = high[axis].sub(low[axis]);
    }
    if (isBox) return {used, offset(low), offset(high)};
    return {used, offset(corner(cells.lexmin(), false)), offset(corner(cells.lexmax(), true))};
  }

  std::vector<EndOffsets> partsOf(const Variable &variable, const isl::set &all) {
    const isl::set cells = all.intersect_params(guard.known).coalesce();
    if (cells.is_empty()) return {};
    if (hasCorners(cells)) return {reachOf(variable, cells)};
    std::vector<EndOffsets> parts;
    for (const isl::basic_set &part : disjunctsOf(cells))
      if (!part.is_empty()) parts.push_back(reachOf(variable, part));
    return parts;
  }

  static Expr startOf(const Variable &variable) {
    return cast(variable.type + " *", parenthesized(userText(variable.address)));
  }

  /// Sets the first element of a span, and returns the number of elements once the scouts have run.
  Expr measure(int index, const DeviceArray &array) {
    const Variable &variable = region.variables[index];
    DeviceSpan &span = data.spans[index];
    const bool hasBounds = isBounded(array.cells);
    if (!hasBounds && variable.resident) return 1;
    const std::vector<EndOffsets> parts =
        hasBounds ? partsOf(variable, array.cells) : std::vector<EndOffsets>{{Expr(), 0, limits::Magnitude}};
    const bool isFinal = array.reach == DeviceArray::Reach::Cells;
    if (isFinal && parts.empty()) return 0;
    if (isFinal && parts.size() == 1) {
      const EndOffsets &reach = parts[0];
      const auto ifUsed = [&](const Expr &value) {
        return !reach.used || value.literal() == 0 ? value : choose(reach.used, value, 0);
      };
      span.first = reach.first.literal()
                       ? reach.first
                       : enter(defineConstant(variable.name + "_first", wideType(), ifUsed(reach.first)));
      return ifUsed(reach.last - span.first + 1);
    }
    const bool isScouted = array.reach == DeviceArray::Reach::Scouted;
    Code &declarations = isScouted ? guard.findings : data.enter;
    const Expr first = span.first = declareIn(declarations, defineVariable(variable.name + "_first", wideType(), 0));
    const Expr last = declareIn(declarations, defineVariable(variable.name + "_last", wideType(), -1));
    for (const EndOffsets &reach : parts) (isScouted ? scouting : data.enter) += widened(first, last, reach);
    if (!isFinal)
      open[index] = {declareIn(declarations, defineVariable(variable.name + "_start",
                                                            namedType(variable.type + " *const"), startOf(variable))),
                     first, last};
    if (array.reach == DeviceArray::Reach::WithinSize) clip(variable, open.at(index));
    return last - first + 1;
  }

  Code widened(const Expr &first, const Expr &last, const EndOffsets &reach) {
    NameScope names(taken);
    const Expr none = name(names.claim("none"));
    const Code widen = declare(defineConstant(none->text, intType(), less(last, first))) +
                       assign(first, reach.first).when(either(none, less(reach.first, first))) +
                       assign(last, reach.last).when(either(none, binary(reach.last, Operator::Greater, last)));
    return widen.when(reach.used).scoped();
  }

  void clip(const Variable &variable, const ScoutedSpan &span) {
    const auto sizeOfFirst = [](const Expr &pointer) { return unary(Operator::SizeOf, pointee(pointer)); };
    const Expr size =
        variable.existing.empty()
            ? translator.value(variable.knownSize.value(), guard.known) * translator.stride(variable.axes.front())
            : cast(wideType(),
                   userText(variable.existing) * sizeOfFirst(userText(variable.address)) / sizeOfFirst(span.start));
    const Expr end = enter(defineConstant(variable.name + "_count", wideType(), choose(span.start, size, 0)));
    data.enter += assign(span.first, 0).when(less(span.first, 0));
    data.enter += assign(span.last, end - 1).when(binary(span.last, Operator::GreaterEqual, end));
    data.enter += (assign(span.first, 0) + assign(span.last, -1)).when(less(span.last, span.first));
  }

  void declareSpan(int index, const DeviceArray &array, const Expr &elements) {
    const Variable &variable = region.variables[index];
    DeviceSpan &span = data.spans.at(index);
    const std::string type = variable.type + " *";
    const Expr size = enter(defineConstant(variable.name + "_size", wideType(), elements));
    Expr start = open.contains(index) ? open.at(index).start : startOf(variable);
    if (span.first.literal() != 0) start = binary(start, Operator::Add, span.first);
    if (variable.hasRows()) start = span.elements.pointer;
    const Expr pointer = choose(binary(size, Operator::Greater, 0), start, cast(type, 0));
    span.transferred =
        span.elements = {enter(defineVariable(variable.name + "_device", namedType(type), pointer), true), size};

    const std::string bytes =
        std::to_string(variable.bytes) + " * (" + print::spell(elements, region.target) + ") bytes";
    data.remarks.push_back(variable.name + ": " +
                           (variable.resident                   ? "resident, so nothing moves"
                            : array.copiedIn && array.copiedOut ? bytes + " to the device and back"
                            : array.copiedIn                    ? bytes + " to the device"
                            : array.copiedOut                   ? bytes + " from the device"
                                                                : bytes + " on the device only"));
    if (array.reach == DeviceArray::Reach::Scouted)
      data.remarks.push_back(variable.name + ": data decides which elements are touched, so the host finds them first");
  }

  bool mayOverlap(int a, int b) const {
    const Variable &x = region.variables[a], &y = region.variables[b];
    const bool readOnly = !isWritten(region, a) && !isWritten(region, b); // `restrict` lets those overlap.
    const auto alone = [&](const Variable &each) {
      return each.resident || each.hasRows() || (each.exclusive && !readOnly);
    };
    return a != b && !alone(x) && !alone(y) && (x.owner == 0 || y.owner == 0 || x.owner == y.owner);
  }

  /// An array that is read in two shapes is two variables, whose section need cross only once.
  Code copyIn(int variable) const {
    const DeviceSpan &own = data.spans.at(variable);
    Expr isThere;
    for (const auto &[other, array] : data.plan.arrays)
      if (other < variable && array.copiedIn && mayOverlap(other, variable) &&
          region.variables[other].address == region.variables[variable].address) {
        const Expr same = binary(data.spans.at(other).transferred.pointer, Operator::Equal, own.transferred.pointer);
        isThere = isThere ? either(isThere, same) : same;
      }
    const Code copy = own.moved(Transfer::Kind::CopyIn);
    return isThere ? own.moved(Transfer::Kind::Allocate).when(isThere, copy) : copy;
  }

  /// Two mapped sections must be the same or apart, so those that overlap grow into one.
  void widenOverlaps() {
    std::vector<int> members;
    for (const auto &[a, span] : data.spans)
      if (std::ranges::any_of(data.spans, [&, a = a](const auto &other) { return mayOverlap(a, other.first); }))
        members.push_back(a);
    if (members.empty()) return;
    const std::string &size = region.target.sizeType;
    Definition table = defineVariable("sections", namedType(size));
    table.extents = {count(members), 2};
    const Expr ends = enter(table);
    const auto end = [&](int member, int side) { return subscript(subscript(ends, member), side); };
    for (int at = 0; at < count(members); at++) {
      const auto &[pointer, elements] = data.spans.at(members[at]).elements;
      data.enter += assign(end(at, 0), cast(size, pointer)) +
                    assign(end(at, 1), end(at, 0) + unary(Operator::SizeOf, pointee(pointer)) * cast(size, elements));
    }
    data.enter += evaluate(invoke("loopweave_join_sections", {ends, count(members)}));
    for (int at = 0; at < count(members); at++) {
      const std::string &stem = region.variables[members[at]].name;
      data.spans.at(members[at]).transferred = {
          enter(defineVariable(stem + "_section", namedType("char *"), cast("char *", end(at, 0))), true),
          enter(defineConstant(stem + "_bytes", namedType(size), end(at, 1) - end(at, 0)), true)};
    }
  }

  const Region &region;
  const Options &options;
  const scan::Translator translator;
  Guard &guard;
  std::set<std::string> &taken;
  DeviceData data;
  Code scouting;
  std::map<int, ScoutedSpan> open; ///< The spans whose ends are not known from the sizes alone, by variable.
};

} // namespace

std::set<int> measuredByScouts(const DevicePlan &plan) {
  std::set<int> scouted;
  for (const auto &[variable, array] : plan.arrays)
    if (array.reach == DeviceArray::Reach::Scouted) scouted.insert(variable);
  return measuredBy(plan.scouts, scouted);
}

DeviceData spanArrays(const Region &region, const DevicePlan &plan, const Options &options, Guard &guard,
                      std::set<std::string> &taken) {
  return Spanner(region, plan, options, guard, taken).run();
}

} // namespace loopweave::guard
