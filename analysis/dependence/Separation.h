// The judge takes different cells for different memory. This finds where a Plan relies on that.
#pragma once

#include "analysis/dependence/Promises.h"

namespace loopweave {

enum class Separation : std::uint8_t {
  Any,         ///< No access to one changes its order against a write to the other.
  SameOrApart, ///< The Plan stays legal with the two identified.
  Apart,
};

/// Given one address, their cells are the same elements.
bool sameShape(const Variable &a, const Variable &b);
/// The same, but for the values of strides that are not constants.
bool mayHaveSameShape(const Variable &a, const Variable &b);

class Separations {
public:
  /// For a Plan that the judge has passed, before its caches are filled in, and its merged uses.
  Separations(const Dataflow &flow, const Plan &plan, std::vector<Use> uses);

  /// Says that a variable will be worked on in a copy.
  void displace(int variable) { displaced[variable] = true; }
  bool isDisplaced(int variable) const { return displaced[variable]; }
  /// Says that a store to one is held back past an access to the other.
  void keepApart(int a, int b) { apart.insert(std::minmax(a, b)); }

  /// How two variables must lie in memory. For `a == b`, anything but `Any` means that its rows must not spill.
  Separation required(int a, int b) const;
  /// Whether two cells of a variable that first differ on this axis have to be different elements.
  bool reordersRows(int variable, int axis) const;

private:
  bool reorders(const Use &a, const Use &b) const;
  bool anyConflict(int a, int b, const std::function<bool(const Use &, const Use &)> &test) const;
  bool isPromised(const Use &a, const Use &b) const;
  bool inverts(const Use &a, const Use &b, const isl::map &points) const;

  const Dataflow &flow;
  const Plan &plan;
  std::vector<Use> uses;
  Promises promises;
  std::vector<bool> displaced; ///< By variable: some of its accesses go elsewhere, or nowhere.
  std::set<std::pair<int, int>> apart;
  mutable std::map<std::pair<int, int>, bool> reorderedLeaves;
};

} // namespace loopweave
