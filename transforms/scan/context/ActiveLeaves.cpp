#include "transforms/scan/context/ActiveLeaves.h"

#include "transforms/scan/context/Translator.h"

namespace loopweave::scan {

isl::set ActiveLeaf::pointsOf(const isl::set &instances) const {
  return call(isl_set_add_dims, instances, isl_dim_set, rankOut(leaf->counters));
}

std::vector<isl::set> shadows(const ActiveLeaves &active, int position, int width) {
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

ActiveLeaves restricted(const ActiveLeaves &active, int position, const isl::set &values, const isl::set &known) {
  ActiveLeaves kept = active;
  for (ActiveLeaf &live : kept) {
    const int before = rankIn(live.leaf->counters) + position;
    const isl::set placed = call(isl_set_insert_dims, values, isl_dim_set, 0, before);
    live.points = live.points.intersect(call(isl_set_add_dims, placed, isl_dim_set, rank(live.points) - rank(placed)));
  }
  return restricted(kept, known);
}

ActiveLeaves restricted(const ActiveLeaves &active, const isl::set &known) {
  ActiveLeaves kept;
  for (const ActiveLeaf &live : active) {
    isl::set points = isl::set::empty(live.points.space());
    for (const isl::basic_set &part : disjunctsOf(live.points))
      if (!isl::set(part).intersect_params(known).is_empty()) points = points.unite(part);
    if (!points.is_empty()) kept.push_back({live.leaf, points});
  }
  return kept;
}

bool isInnermost(const Plan &plan, const ActiveLeaves &active, int depth) {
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

std::vector<std::optional<isl::pw_aff>> valuesAt(const ActiveLeaf &live, const isl::map &values,
                                                 const isl::set &known) {
  const isl::set all = live.points.apply(values);
  std::vector<std::optional<isl::pw_aff>> found;
  for (int position = 0; position < rank(all); position++) {
    std::optional<isl::pw_aff> &value = found.emplace_back(statedValue(all, position));
    if (value) continue;
    const isl::set one = keepDims(all.intersect_params(known), position, 1).coalesce();
    value = statedValue(one, 0);
    if (!value && unflatten(one, 0).is_single_valued())
      value = simplify(extend(call(isl_set_dim_min, one, 0), 0), known);
  }
  return found;
}

} // namespace loopweave::scan
