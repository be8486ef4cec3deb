// The memory that a Plan really touches, for the judge.
#pragma once

#include "analysis/dependence/Dataflow.h"
#include "analysis/dependence/Order.h"
#include "analysis/model/Plan.h"

namespace loopweave {

/// One access of one leaf, as far as it goes to one storage.
struct Use {
  int leaf = -1;
  const Access *access = nullptr;
  int buffer = -1;
  bool isWrite = false;
  bool isCopy = false; ///< Between a buffer and the variable, and so no part of a reduction.
  int statement = -1;  ///< Where the source made this access.
  isl::map cells;      ///< `{ [point] -> [cell] }`
  isl::map instance;   ///< `{ [point] -> [instance of statement] }`
  const Route *route = nullptr;
};

/// Accesses of one leaf that differ only in their cells come as one Use if `merged`.
std::vector<Use> usesOf(const Dataflow &flow, const Plan &plan, bool merged);
/// One for each access to a variable and each storage that it goes to.
std::vector<Use> usesOfVariable(const Dataflow &flow, const Plan &plan, int variable);
std::vector<Use> usesOfBuffer(std::vector<Use> uses, int buffer);

/// The pairs of `{ [point of a] -> [point of b] }` of which a came first in the source.
isl::map sourcePairs(const Region &region, const Use &a, const Use &b, const isl::map &points);

/// Pairs of points as pairs of iterations.
LeafPairs iterationPairs(const Plan &plan, int a, int b, const isl::map &points);

/// What is not known of an access that is not certain.
Note showDoubt(const Access &access);

/// Notes that show one of the pairs of points, after saying what is not known of the accesses.
std::vector<Note> showPair(const Region &region, const Plan &plan, const Use &a, const Use &b, const isl::map &points,
                           bool concurrent);

/// One small point of `set`.
isl::set fixSample(isl::set set);

/// A note that shows one of the instances.
Note showInstance(const Region &region, int statement, const Access &access, const isl::set &instances);

} // namespace loopweave
