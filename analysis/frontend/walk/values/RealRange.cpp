#include "analysis/frontend/walk/values/RealRange.h"

#include <llvm/ADT/APFloat.h>

using namespace clang;

namespace loopweave::walk {
namespace {

using llvm::APFloat;

/// `left op right` as a number of the type that is not above, or else not below, the true result.
double bound(double left, BinaryOperatorKind kind, double right, QualType type, bool isUpper) {
  const auto mode = isUpper ? APFloat::rmTowardPositive : APFloat::rmTowardNegative;
  APFloat result(left);
  if (kind == BO_Add) result.add(APFloat(right), mode);
  if (kind == BO_Mul) result.multiply(APFloat(right), mode);
  if (kind == BO_Div) result.divide(APFloat(right), mode);
  bool losesInformation = false;
  if (type->isSpecificBuiltinType(BuiltinType::Float)) result.convert(APFloat::IEEEsingle(), mode, &losesInformation);
  if (result.isNaN()) return isUpper ? HUGE_VAL : -HUGE_VAL;
  return result.convertToDouble();
}

bool isFollowed(QualType type) {
  return type->isSpecificBuiltinType(BuiltinType::Float) || type->isSpecificBuiltinType(BuiltinType::Double);
}

/// Keeps `size + high` a number that no rounding changes, and takes over what the bounds of the operands assume.
RealRange tidied(RealRange range, const RealRange &first, const RealRange &second = {}) {
  if (!range.size.isZero() && (std::abs(range.high) >= RealRange::LargestSize || range.size.overflowed))
    range.high = HUGE_VAL;
  if (!std::isfinite(range.high)) range.size = 0;
  if (!range.size.isZero()) range.high = std::ceil(2 * range.high) / 2;
  // `w - 1.0f` is a size of its own.
  if (!range.size.isZero() && range.high <= -1) {
    range.size = range.size + static_cast<std::int64_t>(std::ceil(range.high));
    range.high -= std::ceil(range.high);
  }
  range.assumed = first.assumed;
  range.assumed.insert(second.assumed.begin(), second.assumed.end());
  if (!range.size.isZero()) range.assumed.insert(range.size);
  if (std::isinf(range.low) && std::isinf(range.high)) range.assumed.clear();
  return range;
}

RealRange productOrQuotient(const RealRange &left, BinaryOperatorKind kind, const RealRange &right, QualType type) {
  if (!left.isBounded() || !right.isBounded() || (kind == BO_Div && (right.low <= 0 || !right.size.isZero())))
    return {};
  RealRange result = {HUGE_VAL, -HUGE_VAL, left.mayBeNaN || right.mayBeNaN};
  if (!left.size.isZero() || !right.size.isZero()) {
    // A fraction of a size.
    const RealRange &sized = left.size.isZero() ? right : left, &fraction = left.size.isZero() ? left : right;
    if (kind != BO_Mul || !fraction.size.isZero() || fraction.low < 0 || fraction.high > 1 || sized.low < 0) return {};
    return tidied({0, sized.high, result.mayBeNaN, sized.size}, left, right);
  }
  for (const double one : {left.low, left.high})
    for (const double other : {right.low, right.high}) {
      result.low = std::min(result.low, bound(one, kind, other, type, false));
      result.high = std::max(result.high, bound(one, kind, other, type, true));
    }
  return tidied(result, left, right);
}

} // namespace

RealRange RealRange::convertedTo(QualType type) const { return combined(BO_Add, of(0, 0), type); }

RealRange RealRange::combined(BinaryOperatorKind kind, const RealRange &right, QualType type) const {
  if (!isFollowed(type)) return {};
  if (kind == BO_Sub) return combined(BO_Add, right.negated(), type);
  if (kind == BO_Mul || kind == BO_Div) return productOrQuotient(*this, kind, right, type);
  if (kind != BO_Add) return {};
  const bool addsInfinities = !isBounded() && !right.isBounded();
  return tidied({bound(low, kind, right.low, type, false), bound(high, kind, right.high, type, true),
                 mayBeNaN || right.mayBeNaN || addsInfinities, size + right.size},
                *this, right);
}

RealRange RealRange::negated() const { return tidied({size.isZero() ? -high : -HUGE_VAL, -low, mayBeNaN}, *this); }

RealRange RealRange::rounded() const { return tidied({std::floor(low), std::ceil(high), mayBeNaN, size}, *this); }

RealRange RealRange::magnitude() const { return low >= 0 ? *this : united(negated()).notBelow(of(0, 0)); }

RealRange RealRange::squareRoot(QualType type) const {
  const double root = std::sqrt(std::max(high, 0.0));
  const double most = !size.isZero() ? HUGE_VAL
                      : root == std::floor(root) && root <= LargestSize && root * root == high
                          ? root
                          : std::nextafter(root, HUGE_VAL);
  return tidied({0, most, mayBeNaN || low < 0}, *this).convertedTo(type);
}

RealRange RealRange::justBeyond(bool isBelow, QualType type) const {
  RealRange result = convertedTo(type);
  double &end = isBelow ? result.high : result.low;
  if (!isFollowed(type) || !std::isfinite(end) || end == 0 || !size.isZero()) return *this;
  const double towards = isBelow ? -HUGE_VAL : HUGE_VAL;
  end = type->isSpecificBuiltinType(BuiltinType::Float)
            ? std::nextafter(static_cast<float>(end), static_cast<float>(towards))
            : std::nextafter(end, towards);
  return result;
}

RealRange RealRange::united(const RealRange &other) const {
  const bool isComparable = size.isZero() || other.size.isZero() || size == other.size;
  return tidied({std::min(low, other.low), isComparable ? std::max(high, other.high) : HUGE_VAL,
                 mayBeNaN || other.mayBeNaN, size.isZero() ? other.size : size},
                *this, other);
}

RealRange RealRange::notAbove(const RealRange &limit) const {
  // Of two bounds that cannot be compared, the limit is the one that the code is there for.
  if (!std::isfinite(limit.high) || (size == limit.size && high <= limit.high)) return *this;
  return tidied({low, limit.high, mayBeNaN, limit.size}, *this, limit);
}

RealRange RealRange::notBelow(const RealRange &limit) const {
  return low >= limit.low ? *this : tidied({limit.low, high, mayBeNaN, size}, *this, limit);
}

RealRange RealRange::extremum(bool isMax, const RealRange &second, bool skipsNaN) const {
  RealRange result = united(second);
  const auto limitBy = [&](const RealRange &operand) {
    result = isMax ? result.notBelow(operand) : result.notAbove(operand);
  };
  if (!skipsNaN || !mayBeNaN) limitBy(*this);
  if (!second.mayBeNaN) limitBy(second);
  result.mayBeNaN = mayBeNaN && (!skipsNaN || second.mayBeNaN);
  return result;
}

} // namespace loopweave::walk
