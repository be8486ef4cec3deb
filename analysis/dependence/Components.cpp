#include "analysis/dependence/Components.h"

namespace loopweave {
namespace {

using Graph = std::map<int, std::map<int, isl::map>>;

void closeCycle(const Region &region, const Graph &graph, const std::vector<int> &members, bool forwards,
                Labels &labels) {
  if (members.size() == 1 && !graph.at(members[0]).contains(members[0])) return;
  const Statement &front = region.statements[members.front()];
  const int shared = dimensionCount(region, front, commonDepth(front.loops, region.statements[members.back()].loops));
  std::vector<int> fixed;
  for (int position = 0; position < shared; position++) {
    bool still = true;
    for (const int from : members)
      for (const auto &[to, edge] : graph.at(from))
        still = still && (!contains(members, to) || edge.is_subset(equalAt(edge, position, 1)));
    if (still) fixed.push_back(position);
  }
  const Labels before = labels;
  for (const int to : members)
    for (const int from : members) {
      isl::map pairs = allPairs(region.statements[to].domain, region.statements[from].domain);
      for (const int position : fixed) pairs = equalAt(pairs, position, 1);
      pairs = forwards ? inSourceOrder(region, from, to, pairs.reverse()).reverse()
                       : inSourceOrder(region, to, from, pairs);
      labels.at(to) = labels.at(to).unite(pairs.apply_range(before.at(from)));
    }
}

/// How many of the dimensions `[first, last)` of one kind a constraint involves.
int involved(const isl::aff &constraint, isl_dim_type type, int first, int last) {
  return static_cast<int>(std::ranges::count_if(interval(first, last), [&](int position) {
    return call(isl_aff_involves_dims, constraint.get(), type, position, 1) != 0;
  }));
}

/// One convex piece around some labels.
struct Hull {
  isl::map labels;
  /// The dimensions of the instance that the label bounds, each with whether it does so from above.
  std::set<std::pair<int, bool>> bounds;
};

Hull hullOf(const isl::map &labels) {
  const int dims = rankIn(labels), all = dims + rankOut(labels);
  isl::set box = universe(all);
  std::set<std::pair<int, bool>> bounds;
  std::vector<std::pair<isl::aff, int>> constraints; // With the number of their parameters.
  for (const isl::aff &each : inequalitiesOf(call(isl_set_simple_hull, flatten(labels))))
    constraints.emplace_back(each, involved(each, isl_dim_param, 0, call(isl_aff_dim, each.get(), isl_dim_param)));
  // Slanted edges would multiply from stage to stage. One with several parameters is kept only for want of another.
  for (const bool simple : {true, false})
    for (const auto &[constraint, parameters] : constraints) {
      if (simple != (parameters < 2) || involved(constraint, isl_dim_in, 0, dims) > 1) continue;
      bool isNew = false;
      for (int position = 0; position < dims && involved(constraint, isl_dim_in, dims, all) > 0; position++)
        if (const isl::val factor = call(isl_aff_get_coefficient_val, constraint.get(), isl_dim_in, position);
            !factor.is_zero())
          isNew = bounds.emplace(position, factor.is_neg()).second;
      if (simple || isNew) box = box.intersect(nonNegative(constraint));
    }
  return {call(isl_map_simple_hull, unflatten(box, dims)), bounds};
}

/// Few convex pieces around the labels, unless that would lose their bounds.
isl::map roundedUp(const isl::map &labels, const isl::set &domain) {
  if (labels.is_empty()) return labels;
  const Hull hull = hullOf(labels);
  // A clamp gives the last row to all labels past the end, so in one piece with that row each label would take all
  // rows before its own. Likewise for the first row.
  const int dims = rankIn(labels);
  for (const auto &[position, fromAbove] : hull.bounds) {
    if (hull.bounds.contains({position, !fromAbove})) continue;
    const std::optional<isl::pw_aff> end = fromAbove ? greatestOf(domain, position) : leastOf(domain, position);
    if (!end) continue;
    const isl::set edge = dimension(dims, position).eq_set(extend(asOnePiece(*end), dims));
    const isl::map inner = call(isl_map_subtract_domain, labels, edge).coalesce();
    if (inner.is_empty() || !hullOf(inner).bounds.contains({position, !fromAbove})) continue;
    return roundedUp(inner, domain.subtract(edge))
        .unite(roundedUp(labels.intersect_domain(edge).coalesce(), domain.intersect(edge)));
  }
  return call(isl_basic_map_image_is_bounded, call(isl_map_simple_hull, hull.labels).get())
             ? hull.labels.intersect_domain(domain).coalesce()
             : labels;
}

} // namespace

std::vector<std::vector<int>> components(const std::map<int, std::set<int>> &successors) {
  std::map<int, std::set<int>> reach;
  for (const auto &[start, unused] : successors) {
    std::vector<int> open{start};
    reach[start].insert(start);
    while (!open.empty()) {
      const int node = open.back();
      open.pop_back();
      for (const int next : successors.at(node))
        if (reach[start].insert(next).second) open.push_back(next);
    }
  }
  std::vector<std::vector<int>> found;
  while (!reach.empty()) {
    const auto ready = std::ranges::find_if(reach, [&](const auto &node) {
      return std::ranges::all_of(reach, [&](const auto &other) {
        return !other.second.contains(node.first) || node.second.contains(other.first);
      });
    });
    std::vector<int> &members = found.emplace_back();
    for (const auto &[node, reached] : reach)
      if (reached == ready->second) members.push_back(node);
    for (const int node : members) reach.erase(node);
  }
  return found;
}

void spread(const Region &region, const Edges &edges, bool forwards, Labels &labels,
            const std::function<isl::map(const isl::map &)> &settle) {
  Graph graph; // Each edge points the way that labels travel.
  std::map<int, std::set<int>> successors;
  for (const auto &[from, unused] : labels) {
    graph[from];
    successors[from];
    for (const auto &[to, alsoUnused] : labels) {
      const isl::map edge = forwards ? edges(from, to) : edges(to, from).reverse();
      if (edge.is_empty()) continue;
      graph[from].emplace(to, edge);
      successors[from].insert(to);
    }
  }
  for (const std::vector<int> &members : components(successors)) {
    closeCycle(region, graph, members, forwards, labels);
    for (const int from : members) {
      if (region.coarse && !forwards)
        labels.at(from) = roundedUp(labels.at(from).coalesce(), region.statements[from].domain);
      labels.at(from) = tidy(settle(tidy(labels.at(from))));
      for (const auto &[to, edge] : graph.at(from))
        if (!contains(members, to)) labels.at(to) = labels.at(to).unite(edge.reverse().apply_range(labels.at(from)));
    }
  }
}

} // namespace loopweave
