// Bounds on floating-point numbers, for the subscripts that are made from them. They are rounded outwards, so they hold
// in every rounding mode, and whether or not products are fused.
#pragma once

#include "analysis/frontend/walk/algebra/Polynomial.h"
#include <clang/AST/OperationKinds.h>
#include <clang/AST/Type.h>
#include <cmath>

namespace loopweave::walk {

/// The number is at least `low` and at most `size + high`, or perhaps a NaN.
struct RealRange {
  /// Up to here, a `float` holds every multiple of a half.
  static constexpr std::int64_t LargestSize = 1 << 22;

  double low = -HUGE_VAL, high = HUGE_VAL;
  bool mayBeNaN = true;
  Polynomial size = {};              ///< An invariant.
  std::set<Polynomial> assumed = {}; ///< The bounds hold if each of these invariants lies in `[0, LargestSize]`.

  static RealRange of(double least, double most) { return {least, most, false}; }
  static RealRange upTo(const Polynomial &invariant) { return {0, 0, false, invariant, {invariant}}; }

  bool isBounded() const { return std::isfinite(low) && std::isfinite(high) && (low <= high || !size.isZero()); }
  RealRange convertedTo(clang::QualType type) const;
  RealRange combined(clang::BinaryOperatorKind kind, const RealRange &right, clang::QualType type) const;
  RealRange negated() const;
  /// After any kind of rounding to a whole number.
  RealRange rounded() const;
  RealRange magnitude() const;
  RealRange squareRoot(clang::QualType type) const;
  /// The bounds on a number of the type that is less, or else greater, than one in this range.
  RealRange justBeyond(bool isBelow, clang::QualType type) const;
  RealRange united(const RealRange &other) const;
  /// Given that it is not above, or not below, a number in the other range.
  RealRange notAbove(const RealRange &limit) const;
  RealRange notBelow(const RealRange &limit) const;
  /// The greater or the lesser of two. As in `std::max`, it is the first if either is a NaN, unless it `skipsNaN`.
  RealRange extremum(bool isMax, const RealRange &second, bool skipsNaN) const;

  bool operator==(const RealRange &) const = default;
};

} // namespace loopweave::walk
