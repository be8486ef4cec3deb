#include "transforms/emit/DeviceSpans.h"

#include "analysis/model/Names.h"

namespace loopweave {
namespace {

/// The offsets of the first and the last element of some cells, where `used` holds.
struct EndOffsets {
  std::string used;
  Expr first, last;
};

class Spanner {
public:
  Spanner(const Region &region, const DevicePlan &plan, const Options &options, const Expressions &expressions,
          Guard &guard, std::set<std::string> &taken)
      : region(region), options(options), expressions(expressions), guard(guard), taken(taken),
        wide(region.target.wideType), data{plan} {}

  DeviceData run() {
    std::map<int, Expr> sizes;
    for (const auto &[variable, array] : data.plan.arrays) sizes[variable] = measure(variable, array);
    data.enter.append(printScouts(region, data.plan, open, options, expressions, guard.known, taken));
    for (const auto &[variable, array] : data.plan.arrays) declare(variable, array, sizes.at(variable));
    widenOverlaps();

    using Test = bool (*)(const DeviceArray &);
    const auto transfer = [&](Code &code, Transfer how, Test applies) {
      for (const auto &[variable, array] : data.plan.arrays)
        if (const DeviceSpan &span = data.spans.at(variable); !region.variables[variable].resident && applies(array))
          code.append(transferPragma(options.offload, how, span.section, span.sectionSize));
    };
    const Test any = [](const DeviceArray &) { return true; };
    if (data.plan.takesTurns)
      for (Code *code : {&data.enter, &data.resume}) code->append("loopweave_await_turn();");
    // Copies in come first and copies out last, so that they happen where several arrays share one section.
    transfer(data.enter, Transfer::CopyIn, [](const DeviceArray &array) { return array.copiedIn; });
    transfer(data.enter, Transfer::Allocate, [](const DeviceArray &array) { return !array.copiedIn; });
    transfer(data.leave, Transfer::Release, [](const DeviceArray &array) { return !array.copiedOut; });
    transfer(data.leave, Transfer::CopyOut, [](const DeviceArray &array) { return array.copiedOut; });
    transfer(data.pause, Transfer::ToHost, [](const DeviceArray &array) { return array.written; });
    transfer(data.pause, Transfer::Release, any);
    transfer(data.resume, Transfer::Allocate, any);
    transfer(data.resume, Transfer::ToDevice, any);
    if (data.plan.takesTurns)
      for (Code *code : {&data.leave, &data.pause}) code->append("loopweave_end_turn();");
    return data;
  }

private:
  void require(const std::string &used, const Expr &test, const std::string &failure) {
    const std::string code = used.empty() ? test.text : "(!(" + used + ") || " + test.text + ")";
    if (std::ranges::none_of(guard.tests, [&](const Guard::Test &known) { return known.code == code; }))
      guard.tests.push_back({code, failure});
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
    const std::string used = expressions.test(cells.params(), guard.known);
    const auto offset = [&](const std::vector<isl::pw_aff> &cell) {
      Expr sum = Expressions::number(0);
      for (int axis = 0; axis < count(cell); axis++)
        sum = expressions.add(
            sum, expressions.multiply(expressions.value(cell[axis], where), expressions.stride(variable.axes[axis])));
      return sum;
    };
    const std::vector<isl::pw_aff> low = corner(cells, false), high = corner(cells, true);
    const bool isBox = hasCorners(cells);
    std::vector<isl::pw_aff> row(low.size(), constant(0, 0));
    for (int axis = count(low) - 1; axis >= 0; axis--) {
      const Expr stride = expressions.stride(variable.axes[axis]);
      const std::optional<isl::pw_aff> &length = axis + 1 < count(low) ? variable.axes[axis + 1].extent : std::nullopt;
      const Expr inner = isBox ? Expressions::number(0) : offset(row);
      const bool evident =
          (stride.literal && inner.literal && *stride.literal >= *inner.literal) ||
          (length && (isBox ? *length : length->sub(row[axis + 1])).lt_set(constant(0, 0)).params().is_disjoint(where));
      if (!evident)
        require(used, Expressions::compare(stride, ">=", inner),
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

  static std::string startOf(const Variable &variable) { return "(" + variable.type + " *)(" + variable.address + ")"; }

  /// Sets the first element of a span, and returns the number of elements once the scouts have run.
  Expr measure(int index, const DeviceArray &array) {
    const Variable &variable = region.variables[index];
    const Expr zero = Expressions::number(0), one = Expressions::number(1);
    DeviceSpan &span = data.spans[index];
    span.first = zero;
    if (!std::ranges::all_of(interval(0, rank(array.cells)),
                             [&](int axis) { return leastOf(array.cells, axis) && greatestOf(array.cells, axis); }) &&
        !array.cells.is_empty())
      return one;
    const std::vector<EndOffsets> parts = partsOf(variable, array.cells);
    const bool isFinal = array.reach == DeviceArray::Reach::Cells;
    if (isFinal && parts.empty()) return zero;
    if (isFinal && parts.size() == 1) {
      const EndOffsets &reach = parts[0];
      const auto ifUsed = [&](const Expr &value) {
        return reach.used.empty() || value.literal == 0 ? value
                                                        : Expressions::choose({reach.used, Expr::Or}, value, zero);
      };
      span.first = reach.first;
      if (!reach.first.literal) {
        span.first = {claimName(taken, variable.name + "_first")};
        data.enter.declare("const " + wide + " " + span.first.text + " = " + ifUsed(reach.first).text + ";");
      }
      return ifUsed(expressions.add(expressions.subtract(reach.last, span.first), one));
    }
    const std::string first = claimName(taken, variable.name + "_first"),
                      last = claimName(taken, variable.name + "_last");
    data.enter.declare(wide + " " + first + " = 0;").declare(wide + " " + last + " = -1;");
    for (const EndOffsets &reach : parts) {
      const std::string none = claimName(taken, "none");
      Code widen;
      widen.declare("const int " + none + " = " + last + " < " + first + ";");
      widen.add("if (" + none + " || " + reach.first.at(Expr::Shift) + " < " + first + ") " + first + " = " +
                reach.first.text + ";");
      widen.add("if (" + none + " || " + reach.last.at(Expr::Shift) + " > " + last + ") " + last + " = " +
                reach.last.text + ";");
      data.enter.append(widen.when(reach.used).scoped());
      taken.erase(none);
    }
    if (!isFinal) {
      open[index] = {claimName(taken, variable.name + "_start"), first, last};
      data.enter.declare(variable.type + " *const " + open.at(index).start + " = " + startOf(variable) + ";");
    }
    if (array.reach == DeviceArray::Reach::WithinSize) clip(variable, open.at(index));
    span.first = {first};
    return {last + " - " + first + " + 1", Expr::Sum};
  }

  void clip(const Variable &variable, const ScoutedSpan &span) {
    const std::string end = claimName(taken, variable.name + "_count");
    const std::string size = !containerOf(variable).empty()
                                 ? "(" + wide + ")(" + containerOf(variable) + ".size() * sizeof *" + variable.address +
                                       " / sizeof *" + span.start + ")"
                                 : expressions
                                       .multiply(expressions.value(variable.knownSize.value(), guard.known),
                                                 expressions.stride(variable.axes.front()))
                                       .text;
    data.enter.declare("const " + wide + " " + end + " = " + span.start + " ? " + size + " : 0;");
    data.enter.add("if (" + span.first + " < 0) " + span.first + " = 0;");
    data.enter.add("if (" + span.last + " >= " + end + ") " + span.last + " = " + end + " - 1;");
    data.enter.append(Code(span.first + " = 0;").add(span.last + " = -1;").when(span.last + " < " + span.first));
  }

  void declare(int index, const DeviceArray &array, const Expr &size) {
    const Variable &variable = region.variables[index];
    DeviceSpan &span = data.spans.at(index);
    span.section = span.pointer = claimName(taken, variable.name + "_device");
    span.sectionSize = span.size = claimName(taken, variable.name + "_size");
    const std::string type = variable.type + " *";
    std::string start = open.contains(index) ? open.at(index).start : startOf(variable);
    data.enter.declare("const " + wide + " " + span.size + " = " + size.text + ";");
    if (span.first.literal != 0) start += " + " + span.first.at(Expr::Product);
    data.enter.declare(type + span.pointer + " = " + span.size + " > 0 ? " + start + " : (" + type + ")0; (void)" +
                       span.pointer + ";");

    const std::string bytes = std::to_string(variable.bytes) + " * (" + size.text + ") bytes";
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
    const auto alone = [&](const Variable &each) { return each.resident || (each.exclusive && !readOnly); };
    return a != b && !alone(x) && !alone(y) && (x.owner == 0 || y.owner == 0 || x.owner == y.owner);
  }

  /// Two mapped sections must be the same or apart, so those that overlap grow into one.
  void widenOverlaps() {
    std::vector<int> members;
    for (const auto &[a, span] : data.spans)
      if (std::ranges::any_of(data.spans, [&, a = a](const auto &other) { return mayOverlap(a, other.first); }))
        members.push_back(a);
    if (members.empty()) return;
    const std::string &size = region.target.sizeType, number = std::to_string(members.size());
    const std::string ends = claimName(taken, "sections");
    data.enter.declare(size + " " + ends + "[" + number + "][2];");
    for (int at = 0; at < count(members); at++) {
      const DeviceSpan &span = data.spans.at(members[at]);
      const std::string own = ends + "[" + std::to_string(at) + "]";
      data.enter.add(own + "[0] = (" + size + ")" + span.pointer + ";\n" + own + "[1] = " + own + "[0] + sizeof *" +
                     span.pointer + " * (" + size + ")" + span.size + ";");
    }
    data.enter.add("loopweave_join_sections(" + ends + ", " + number + ");");
    for (int at = 0; at < count(members); at++) {
      DeviceSpan &span = data.spans.at(members[at]);
      const std::string own = ends + "[" + std::to_string(at) + "]", &name = region.variables[members[at]].name;
      span.section = claimName(taken, name + "_section");
      span.sectionSize = claimName(taken, name + "_bytes");
      data.enter.declare("char *" + span.section + " = (char *)" + own + "[0]; (void)" + span.section + ";");
      data.enter.declare("const " + size + " " + span.sectionSize + " = " + own + "[1] - " + own + "[0]; (void)" +
                         span.sectionSize + ";");
    }
  }

  const Region &region;
  const Options &options;
  const Expressions &expressions;
  Guard &guard;
  std::set<std::string> &taken;
  const std::string wide;
  DeviceData data;
  std::map<int, ScoutedSpan> open; ///< The spans whose ends are not known from the sizes alone, by variable.
};

} // namespace

DeviceData spanArrays(const Region &region, const DevicePlan &plan, const Options &options,
                      const Expressions &expressions, Guard &guard, std::set<std::string> &taken) {
  return Spanner(region, plan, options, expressions, guard, taken).run();
}

} // namespace loopweave
