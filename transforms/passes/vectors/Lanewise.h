// What an expression of a vector loop comes to, for all lanes at once.
#pragma once

#include "transforms/ir/Expr.h"

#include <algorithm>

namespace loopweave::passes::vectors {

/// Thrown at a construct that has no vector form. The loop then stays as it is.
struct Unsupported : std::exception {};

/// Holds any value of 64 bits, and any sum of two.
using Wide = __int128;

struct IntegerRange {
  Wide low = 0, high = 0;

  static IntegerRange of(const ValueType &type) {
    if (type.kind == ValueType::Kind::Bool) return {0, 1};
    if (type.kind == ValueType::Kind::Signed) return {-(Wide{1} << (type.bits - 1)), (Wide{1} << (type.bits - 1)) - 1};
    return {0, (Wide{1} << type.bits) - 1};
  }
  IntegerRange united(const IntegerRange &other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool within(const IntegerRange &other) const { return low >= other.low && high <= other.high; }
  bool fits(const ValueType &type) const { return within(of(type)); }
};

inline bool isReal(const ValueType &type) { return type.kind == ValueType::Kind::Floating; }

/// There are vectors of integers up to 64 bits, of `float` and of `double`.
inline void needLanesOf(const ValueType &type) {
  const bool isKnown = isReal(type) ? type.spelling == "float" || type.spelling == "double" : type.bits <= 64;
  if (type.kind == ValueType::Kind::Other || !isKnown) throw Unsupported();
}

struct Lanewise {
  enum class Form : std::uint8_t {
    Uniform, ///< A scalar that all lanes share, of the type that C gives it.
    Vector,  ///< Integers are held in any type that their range fits, whatever type C gives them.
    Mask,    ///< A truth value, as signed lanes of all ones or all zeros.
  };
  Form form = Form::Uniform;
  ir::Expr expr = {};
  ValueType type = {};
  IntegerRange range = {};
  ir::Expr asUnsigned = {};           ///< The same bits in unsigned lanes, if `expr` is only a cast of that.
  ir::Expr uncut = {};                ///< If `expr` only clears the bits of this above its range.
  ir::Expr lesser = {}, greater = {}; ///< For the mask `lesser < greater`.
  bool isChosen = false;              ///< A floating-point value that a condition has picked.

  bool isUniform() const { return form == Form::Uniform; }
  bool isMask() const { return form == Form::Mask; }
};

inline Lanewise uniform(const ir::Expr &scalar, const ValueType &type) {
  return {Lanewise::Form::Uniform, scalar, type, isReal(type) ? IntegerRange() : IntegerRange::of(type)};
}

inline Lanewise uniform(int number) { return {Lanewise::Form::Uniform, number, ir::intType(), {number, number}}; }

inline Lanewise vector(const ir::Expr &lanes, const ValueType &type) {
  Lanewise value = uniform(lanes, ir::laneType(type.kind, type.bits));
  value.form = Lanewise::Form::Vector;
  if (type.kind == ValueType::Kind::Bool) value.range = {0, 1};
  return value;
}

} // namespace loopweave::passes::vectors
