// C's operators and conversions on all lanes at once. Integers get the narrowest lanes that hold their range, so a sum
// of bytes takes 16 bits although C computes it in an `int`.
#pragma once

#include "transforms/passes/vectors/Emitter.h"

namespace loopweave::passes::vectors {

class LaneArithmetic {
public:
  explicit LaneArithmetic(Emitter &out) : out(out) {}

  /// `type` is the one that C computes in.
  Lanewise unary(Operator op, const ValueType &type, const Lanewise &a);
  Lanewise binary(Operator op, const ValueType &type, const Lanewise &a, const Lanewise &b);
  /// A sum, product or bitwise operation of integers, of whose operands and result only the low `bits` count.
  Lanewise lowBits(Operator op, const ValueType &type, const Lanewise &a, const Lanewise &b, int bits);
  Lanewise convert(const Lanewise &a, const ValueType &type);
  Lanewise select(const Lanewise &test, const Lanewise &yes, const Lanewise &no);
  /// These take and give masks, or uniform truth values.
  Lanewise truthOf(const Lanewise &a);
  Lanewise negation(const Lanewise &truth);
  Lanewise logical(Operator op, const Lanewise &a, const Lanewise &b);

  /// The value in a vector with lanes of this type. An integer that does not fit wraps around.
  ir::Expr held(const Lanewise &a, const ValueType &type);
  /// The same for an operand of floating-point arithmetic.
  ir::Expr used(const Lanewise &a, const ValueType &type) { return noteUse(a), held(a, type); }
  /// A truth value as a mask of this width, under a name.
  ir::Expr maskOf(const Lanewise &truth, int bits);
  /// Whether a truth value holds in any lane.
  ir::Expr anyLane(const Lanewise &truth);
  /// 0, `step`, twice that, and so on.
  Lanewise ramp(std::int64_t step);

  /// The lanes for which the code at hand runs, if not all. The others compute too, and must not trap.
  std::optional<Lanewise> mask;

private:
  Lanewise compare(Operator op, Lanewise a, Lanewise b);
  Lanewise integers(Operator op, const ValueType &type, Lanewise a, Lanewise b);
  Lanewise numberOf(const Lanewise &a);
  /// The same, but a scalar where that may stand beside a vector.
  ir::Expr operand(const Lanewise &a, const ValueType &type);
  void noteUse(const Lanewise &a);

  Emitter &out;
};

} // namespace loopweave::passes::vectors
