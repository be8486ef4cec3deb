#include "analysis/dependence/Uses.h"

#include "analysis/model/Blocks.h"

namespace loopweave {
namespace {

std::string showCounters(const Statement &statement, const isl::set &instance) {
  std::vector<std::string> parts;
  for (const Counter &counter : statement.code.counters)
    if (const std::optional<std::int64_t> value = constantOf(counter.value.intersect_domain(instance)))
      parts.push_back(counter.name + " = " + std::to_string(*value));
  return parts.empty() ? "" : " at " + join(parts, ", ");
}

std::string showCell(const Variable &variable, const isl::set &cells) {
  std::string text = variable.name;
  if (cells.is_empty()) return text;
  const std::vector<std::int64_t> cell = smallSample(cells).coordinates;
  for (int axis = 0; axis < count(variable.axes); axis++)
    text += "[" + std::to_string(cell[std::max(variable.localDepth, 0) + axis]) + "]";
  return text;
}

bool sameButForCells(const Use &a, const Use &b) {
  const auto key = [](const Use &use) {
    return std::tuple(use.leaf, use.access->variable, use.buffer, use.isWrite, use.isCopy, use.access->reduction,
                      use.access->site < 0, use.route->accumulators,
                      use.access->member ? use.access->member->type : "");
  };
  return key(a) == key(b) && !a.access->originInstance && !b.access->originInstance;
}

std::vector<Use> collectUses(const Dataflow &flow, const Plan &plan, std::optional<int> onlyVariable) {
  std::vector<Use> uses;
  for (int index = 0; index < count(plan.leaves); index++) {
    const Leaf &leaf = plan.leaves[index];
    const Statement &statement = plan.statementOf(flow.region, leaf);
    if (onlyVariable && !touches(statement, *onlyVariable)) continue;
    const isl::map instance = instanceOf(leaf);
    MapCache atPoints([&](const isl::map &cells) { return instance.apply_range(cells); });
    for (int number = 0; number < count(statement.accesses); number++) {
      const Access &access = statement.accesses[number];
      if (onlyVariable && access.variable != *onlyVariable) continue;
      const Route &route = leaf.routes[number];
      const auto real = [&] { return atPoints(access.cells); };
      const auto add = [&](int buffer, bool isWrite, bool isCopy, const isl::map &cells) {
        if (cells.is_empty()) return;
        const Use &use =
            uses.emplace_back(Use{index, &access, buffer, isWrite, isCopy, leaf.statement, cells, instance, &route});
        if (!access.originInstance) return;
        Use original = use;
        original.statement = access.origin;
        original.instance = instance.apply_range(*access.originInstance);
        uses.push_back(original);
      };
      if (!route.cells) {
        add(-1, access.isWrite, false, real());
        continue;
      }
      // Different members of one element of a buffer are different memory too.
      const int fields = flow.region.variables[access.variable].fieldRank;
      const isl::map own =
          fields ? concat(*route.cells, keepOut(real(), rankOut(access.cells) - fields, fields)) : *route.cells;
      const bool diverted = route.outside && !access.isWrite;
      add(route.buffer, access.isWrite, false, diverted ? call(isl_map_subtract_domain, own, *route.outside) : own);
      if (route.outside) add(-1, false, true, real().intersect_domain(*route.outside));
      if (route.outside && access.isWrite) add(route.buffer, true, true, own.intersect_domain(*route.outside));
      if (route.owner) add(route.buffer, false, true, own.intersect_domain(*route.owner));
      if (route.owner) add(-1, true, true, real().intersect_domain(*route.owner));
    }
  }
  return uses;
}

} // namespace

std::vector<Use> usesOf(const Dataflow &flow, const Plan &plan, bool merged) {
  std::vector<Use> uses;
  std::vector<std::vector<isl::map>> cells;
  for (const Use &use : collectUses(flow, plan, std::nullopt)) {
    const auto twin =
        std::ranges::find_if(uses, [&](const Use &other) { return merged && sameButForCells(use, other); }) -
        uses.begin();
    if (twin == count(uses)) uses.push_back(use), cells.emplace_back();
    cells[twin].push_back(use.cells);
  }
  for (int index = 0; index < count(uses); index++) uses[index].cells = tidy(uniteAll(cells[index]));
  return uses;
}

std::vector<Use> usesOfVariable(const Dataflow &flow, const Plan &plan, int variable) {
  return collectUses(flow, plan, variable);
}

std::vector<Use> usesOfBuffer(std::vector<Use> uses, int buffer) {
  std::erase_if(uses, [&](const Use &use) { return use.buffer != buffer; });
  return uses;
}

isl::map sourcePairs(const Region &region, const Use &a, const Use &b, const isl::map &points) {
  const auto inOrder = [&](const isl::map &pairs) { return inSourceOrder(region, a.statement, b.statement, pairs); };
  const isl::map ordered =
      !a.access->originInstance && !b.access->originInstance // A point starts with its instance.
          ? inOrder(points)
          : points.intersect(a.instance.apply_range(inOrder(universe(rankOut(a.instance), rankOut(b.instance))))
                                 .apply_range(b.instance.reverse()));
  const bool runsOnce = a.leaf == b.leaf && b.route->buffer == b.buffer;
  if (a.statement != b.statement || a.isWrite || !b.isWrite || runsOnce) return ordered;
  // Each run of an instance that is recomputed or inlined must read the old value before another run replaces it.
  isl::map again = points.intersect(a.instance.apply_range(b.instance.reverse()));
  if (a.leaf == b.leaf) again = again.subtract(slice(rankIn(points), 0, rankIn(points)));
  return ordered.unite(again);
}

LeafPairs iterationPairs(const Plan &plan, int a, int b, const isl::map &points) {
  const isl::map &first = plan.leaves[a].counters, &second = plan.leaves[b].counters;
  return {a, b, keepIn(keepOut(points, rankIn(second), rankOut(second)), rankIn(first), rankOut(first))};
}

isl::set fixSample(isl::set set) {
  const Sample sample = smallSample(set);
  for (int position = 0; position < count(sample.parameters); position++)
    set = call(isl_set_fix_val, set, isl_dim_param, position, islValue(sample.parameters[position].second));
  for (int position = 0; position < count(sample.coordinates); position++)
    set = call(isl_set_fix_val, set, isl_dim_set, position, islValue(sample.coordinates[position]));
  return set;
}

Note showDoubt(const Access &access) {
  return {access.location, access.cells.is_single_valued()
                               ? "cannot tell in which iterations this touches " + access.spelling
                               : "cannot tell which elements " + access.spelling + " touches"};
}

std::vector<Note> showPair(const Region &region, const Plan &plan, const Use &a, const Use &b, const isl::map &points,
                           bool concurrent) {
  const isl::map pair = unflatten(fixSample(flatten(points)), rankIn(points));
  const auto at = [&](const Use &use, const isl::set &point) {
    return std::string(use.isWrite ? "written" : "read") + " here" +
           showCounters(region.statements[use.statement], point.apply(use.instance));
  };
  const auto cellsAt = [&](const Use &use, const isl::set &point) {
    return point.apply(instanceOf(plan.leaves[use.leaf])).apply(use.access->cells);
  };
  const isl::set cell = cellsAt(a, pair.domain()).intersect(cellsAt(b, pair.range()));
  std::vector<Note> notes;
  for (const Use *use : {&a, &b})
    if (!use->access->certain && (notes.empty() || notes[0].message != showDoubt(*use->access).message))
      notes.push_back(showDoubt(*use->access));
  const std::string element = showCell(region.variables[a.access->variable], cell);
  notes.push_back({a.access->location, element + (notes.empty() ? " is " : " may be ") + at(a, pair.domain())});
  notes.push_back({b.access->location,
                   "and " + at(b, pair.range()) +
                       (concurrent ? ", which could now run at the same time" : ", which would now run first")});
  return notes;
}

Note showInstance(const Region &region, int statement, const Access &access, const isl::set &instances) {
  const isl::set instance = fixSample(instances);
  return {access.location, showCell(region.variables[access.variable], instance.apply(access.cells)) + " is " +
                               (access.isWrite ? "written" : "read") + " here" +
                               showCounters(region.statements[statement], instance)};
}

} // namespace loopweave
