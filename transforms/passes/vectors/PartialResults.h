// A reduction on lanes: each lane has a partial result, and they are combined by halves after the loop.
#pragma once

#include "transforms/passes/vectors/Calls.h"

namespace loopweave::passes::vectors {

class PartialResults {
public:
  /// `type` is the one that the loop's statements take the variable for.
  PartialResults(const ir::LoopReduction &reduction, const ValueType &type, Emitter &out, LaneArithmetic &arithmetic,
                 LaneScope &scope);

  /// These emit what comes before and after the loop.
  void start();
  void finish();

  const ir::LoopReduction reduction;
  const ValueType type;
  ir::Expr lanes;

private:
  bool isExtreme() const { return reduction.op == Operator::Less || reduction.op == Operator::Greater; }
  Lanewise combined(const Lanewise &kept, const Lanewise &other);

  Emitter &out;
  LaneArithmetic &arithmetic;
  LaneScope &scope;
};

} // namespace loopweave::passes::vectors
