// Follows dependences through a group of statements without a transitive closure.
#pragma once

#include "analysis/dependence/Dataflow.h"

namespace loopweave {

/// Strongly connected components, each after all that have an edge into it, and otherwise in ascending order.
std::vector<std::vector<int>> components(const std::map<int, std::set<int>> &successors);

/// `{ [a] -> [b] }` for two statements.
using Edges = std::function<isl::map(int a, int b)>;

/// For each statement, `{ [instance] -> [label] }`.
using Labels = std::map<int, isl::map>;

/// Spreads the labels of some statements along their edges, forwards or backwards, to every instance they can reach.
/// A cycle of statements is taken whole: a label passes to all later (or earlier) instances in it that agree on the
/// dimensions along which no edge moves. So a reduction is labelled whole, and a recurrence as a prefix.
/// `settle` is applied to each statement's labels before they pass on, and keeps them small.
void spread(const Region &region, const Edges &edges, bool forwards, Labels &labels,
            const std::function<isl::map(const isl::map &)> &settle = std::identity{});

} // namespace loopweave
