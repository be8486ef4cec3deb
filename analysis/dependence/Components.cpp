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

/// One convex piece around the labels, unless that would lose their bounds.
isl::map roundedUp(const isl::map &labels, const isl::set &domain) {
  if (labels.is_empty()) return labels;
  // Slanted edges would multiply from stage to stage, so the instances are boxed.
  const int dims = rankIn(labels);
  isl::set box = universe(dims + rankOut(labels));
  for (const isl::aff &constraint : inequalitiesOf(call(isl_set_simple_hull, flatten(labels)))) {
    const auto involved = [&](isl_dim_type type, int all) {
      return std::ranges::count_if(interval(0, all), [&](int position) {
        return call(isl_aff_involves_dims, constraint.get(), type, position, 1) != 0;
      });
    };
    if (involved(isl_dim_in, dims) < 2 &&
        involved(isl_dim_param, call(isl_aff_dim, constraint.get(), isl_dim_param)) < 2)
      box = box.intersect(nonNegative(constraint));
  }
  const isl::basic_map hull = call(isl_map_simple_hull, unflatten(box, dims));
  return call(isl_basic_map_image_is_bounded, hull.get()) ? isl::map(hull).intersect_domain(domain).coalesce() : labels;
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
