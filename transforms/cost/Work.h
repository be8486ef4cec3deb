// The arithmetic of one instance of a statement, counted from its typed operations.
#pragma once

#include "analysis/model/Region.h"

namespace loopweave::cost {

struct Work {
  double operations = 0;  ///< Those that a core does several of in a cycle. A multiply-add is one.
  double divisions = 0;   ///< With square roots.
  double scalarCalls = 0; ///< Compilers keep these off vector lanes.
  double vectorCalls = 0; ///< Those that `approximate` gives a vector version.
  double latency = 0;     ///< Cycles along its longest chain.
  int widestBytes = 1;    ///< Among the values that would go on lanes.
  bool branches = false, callsLibrary = false;
  /// It runs on lanes only if we write them out, since a compiler would leave it scalar.
  bool needsWrittenLanes = false;
  /// It has a loop of its own, or hands data to a function, so the counts may be far too low.
  bool isUncertain = false;

  bool fitsLanes() const { return scalarCalls == 0; }
};

Work workOf(const Region &region, const Statement &statement);

/// What an instance takes at best, with its data in the second-level cache.
double idealCycles(const Region &region, const Statement &statement, bool onLanes);

} // namespace loopweave::cost
