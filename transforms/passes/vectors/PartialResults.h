// A reduction on lanes: each lane has a partial result, and they are combined by halves after the loop.
#pragma once

#include "transforms/passes/vectors/Calls.h"

namespace loopweave::passes::vectors {

class PartialResults {
public:
  /// `type` is the one that the loop's statements take the variable for.
  PartialResults(const ir::LoopReduction &reduction, const ValueType &type, Emitter &out, LaneArithmetic &arithmetic,
                 LaneScope &scope);

  /// What an iteration starts with, and the code that keeps what it ends with.
  Lanewise current() const { return vector(chains.front(), type); }
  ir::Code update(const Lanewise &next);
  /// Adds products of 16-bit numbers two by two, which takes half as many lanes. False if these are not such.
  bool addProducts(const Lanewise &a, const Lanewise &b);

  /// These emit what comes before and after the loop, once its body is known.
  void start();
  void finish();

  const ir::LoopReduction reduction;
  const ValueType type;

private:
  bool isExtreme() const { return reduction.op == Operator::Less || reduction.op == Operator::Greater; }
  Lanewise combined(const Lanewise &kept, const Lanewise &other);

  Emitter &out;
  LaneArithmetic &arithmetic;
  LaneScope &scope;
  std::vector<ir::Expr> chains; ///< Iterations take turns at these, so that none waits for the one before.
  ir::Expr pairs;               ///< The sums of `addProducts`.
  bool isUpdated = false;
};

} // namespace loopweave::passes::vectors
