#include "transforms/emit/Printer.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"

namespace loopweave {

isl::set parameterRanges(const Region &region) {
  isl::set ranges = universe(0);
  for (const Parameter &each : region.parameters) {
    const std::int64_t size =
        each.type.bits > 48 ? limits::Magnitude : std::int64_t{1} << (each.type.bits - each.type.isSigned);
    const isl::pw_aff value = parameter(0, each.name);
    ranges = ranges.intersect(value.lt_set(constant(0, size)))
                 .intersect(value.ge_set(constant(0, each.type.isSigned ? -size : 0)));
  }
  return ranges.params();
}

/// The parameters for which the original would take an `int` counter out of its range.
static isl::set overflowingParameters(const Region &region) {
  isl::set all = isl::set::empty(anyParameters().space());
  for (const Statement &statement : region.statements)
    for (const Counter &counter : statement.code.counters) {
      if (counter.type.bits != 32 || !counter.type.isSigned) continue;
      const int dims = rank(statement.domain);
      // A counter that goes up by one also takes the value after its last.
      const bool ascends =
          std::ranges::any_of(interval(0, dims),
                              [&](int position) {
                                return universe(dims).is_subset(counter.value.eq_set(dimension(dims, position)));
                              }) &&
          statement.effects.empty();
      const isl::set outside =
          counter.value.gt_set(constant(dims, INT_MAX - ascends)).unite(counter.value.lt_set(constant(dims, INT_MIN)));
      all = all.unite(outside.intersect(statement.domain).params());
    }
  return all.coalesce();
}

Printer::Printer(const Region &region, const Plan &plan, const Options &options, std::set<std::string> &taken,
                 Expressions &expressions)
    : region(region), plan(plan), options(options), taken(taken), expressions(expressions),
      typeRanges(parameterRanges(region)), impossible(overflowingParameters(region)) {
  for (const Parameter &each : region.parameters) outsideNames.insert(each.name);
  for (const Variable &variable : region.variables)
    outsideNames.merge(identifiersIn(variable.base + " " + variable.startValue + " " + variable.type));
}

Printer::Names::~Names() {
  for (const std::string &name : claimed) {
    printer.taken.erase(name);
    printer.expressions.symbols.erase(name);
  }
}

std::string Printer::Names::claim(const std::string &wanted) {
  return claimed.emplace_back(claimName(printer.taken, wanted));
}

Expr Printer::Names::define(const std::string &wanted, const Expr &value, std::vector<Definition> &definitions) {
  if (value.literal || value.precedence == Expr::Primary) return value;
  const std::string name = claim(wanted);
  definitions.push_back(
      {name, "const " + (value.wide ? printer.expressions.wideType : "int") + " " + name + " = " + value.text + ";"});
  return {name, Expr::Primary, value.wide, value.low, value.high};
}

std::vector<isl::set> Printer::shadows(const ActiveLeaves &active, int position, int width) {
  std::vector<isl::set> all;
  all.reserve(active.size());
  for (const ActiveLeaf &live : active) {
    isl::set values = keepDims(live.points, rankIn(live.leaf->counters) + position, width);
    // Gaps that are no stride are left to the tests inside, since they make all work on the bounds slow.
    if (width == 1 && values.involves_locals() && values.stride(0).is_one()) values = call(isl_set_remove_divs, values);
    all.push_back(values);
  }
  return all;
}

ActiveLeaves Printer::restricted(const ActiveLeaves &active, int position, const isl::set &values,
                                 const isl::set &known) {
  ActiveLeaves kept = active;
  for (ActiveLeaf &live : kept) {
    const int before = rankIn(live.leaf->counters) + position;
    const isl::set placed = call(isl_set_insert_dims, values, isl_dim_set, 0, before);
    live.points = live.points.intersect(call(isl_set_add_dims, placed, isl_dim_set, rank(live.points) - rank(placed)));
  }
  return restricted(kept, known);
}

ActiveLeaves Printer::restricted(const ActiveLeaves &active, const isl::set &known) {
  ActiveLeaves kept;
  for (const ActiveLeaf &live : active) {
    isl::set points = isl::set::empty(live.points.space());
    for (const isl::basic_set &part : disjunctsOf(live.points))
      if (!isl::set(part).intersect_params(known).is_empty()) points = points.unite(part);
    if (!points.is_empty()) kept.push_back({live.leaf, points});
  }
  return kept;
}

bool Printer::isInnermost(const ActiveLeaves &active, int depth) const {
  for (const ActiveLeaf &live : active) {
    const Leaf &leaf = *live.leaf;
    for (int level = depth + 1; level < count(leaf.loops); level++) {
      const Loop &inner = plan.loops[leaf.loops[level]];
      const int position = plan.counterCount(leaf, level);
      const isl::map values = unflatten(keepDims(live.points, rankIn(leaf.counters), position + inner.width), position);
      if (!inner.unrolled && !values.is_single_valued()) return false;
    }
  }
  return true;
}

Code Printer::print(const isl::set &known) {
  Names names(*this);
  PrintContext place{known};
  place.onDevice = device != nullptr;
  wholeRegion = known;
  std::vector<Definition> definitions;
  for (const int index : plan.liveLoops()) {
    const Loop &cut = plan.loops[index];
    if (cut.rowSpanName.empty()) continue;
    Expr length = Expressions::number(1);
    for (const isl::pw_aff &extent : cut.rowLength)
      length = expressions.multiply(length, expressions.value(extent, known));
    const Expr rows =
        expressions.add(Expressions::divide(Expressions::number(cut.cutPoints - 2), length), Expressions::number(1));
    const Expr positive = Expressions::compare(length, ">", Expressions::number(0));
    expressions.symbols[cut.rowSpanName] =
        cut.cutPoints < 2 ? Expressions::number(0)
                          : names.define(cut.name + "_rows",
                                         Expressions::choose(positive, rows, Expressions::number(0)), definitions);
  }
  // As a literal in the user's expression, a zero would draw warnings, and GCC would turn `0 - (float)i` into -0.
  for (const Buffer &buffer : plan.buffers)
    if (const Variable &variable = region.variables[buffer.variable];
        variable.start == Variable::Start::Value && !startValues.contains(buffer.variable)) {
      const std::string name = startValues[buffer.variable] = names.claim(variable.name + "_start");
      definitions.push_back(
          {name, variable.type + " " + name + " = (" + variable.type + ")(" + variable.startValue + ");"});
    }
  ActiveLeaves active;
  for (const Leaf &leaf : plan.leaves) active.push_back({&leaf, leaf.points()});
  std::vector<int> buffers = heapBuffersOf(-1, place);
  for (int index = 0; index < count(plan.buffers); index++)
    if (plan.buffers[index].scope < 0 && plan.buffers[index].kind != Buffer::Kind::Accumulator &&
        !contains(buffers, index))
      buffers.push_back(index);
  const Code loops = withStreams([&] {
    return withBuffers(buffers, place,
                       [&](const PrintContext &inside) {
                         return withDeviceData([&] { return nodes(restricted(active, known), 0, inside); });
                       })
        .after(definitions);
  });
  const bool inlines = std::ranges::any_of(region.variables, &Variable::inlined);
  return replacesText || inlines ? loops.quietly("LOOPWEAVE_QUIET") : loops;
}

} // namespace loopweave
