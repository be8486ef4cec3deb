// The variables that pass from lane to lane. The judge has checked only that their accesses keep their order, so each
// has to be one of two kinds:
//
//   sum += a[i]; out[i] = sum;              A running sum of integers: a few shifted additions give each lane its own.
//   if (a[i] > best) best = a[i], at = i;   A search: if no lane would change anything, given the state before the
//   first,
//                                           then none does. Else the user's own code runs for these lanes.
#pragma once

#include "transforms/passes/vectors/Memory.h"

namespace loopweave::passes::vectors {

/// A running sum is read before its term is known, so the terms have to be worked out ahead.
struct ReadsEarly : std::exception {};

class RunningSums {
public:
  RunningSums(Emitter &out, LaneArithmetic &arithmetic, LaneMemory &memory)
      : out(out), arithmetic(arithmetic), memory(memory) {}

  /// Runs `body` only for the terms that it adds.
  void lookAhead(const std::function<void()> &body);
  bool isLookingAhead() const { return looksAhead; }

  Lanewise read(const LanePlace &place);
  /// `place = previous + term`, where `previous` is the same scalar or the element of the lane before.
  void add(const LanePlace &place, const LanePlace &previous, const Lanewise &term);

private:
  struct Sum {
    LanePlace place;
    ir::Expr terms = {};                           ///< If they have been worked out ahead.
    std::optional<Lanewise> before = {}, now = {}; ///< What each lane finds before its update, and by now.
    bool isUpdated = false;
  };

  Sum &sumAt(const LanePlace &place);
  Lanewise inclusive(const LanePlace &previous, const Lanewise &terms);
  void start(Sum &sum);

  Emitter &out;
  LaneArithmetic &arithmetic;
  LaneMemory &memory;
  std::map<int, Sum> sums; ///< By variable.
  std::vector<ir::Definition> termsAhead;
  bool looksAhead = false;
};

} // namespace loopweave::passes::vectors
