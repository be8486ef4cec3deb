#include "analysis/frontend/walk/operations/Reals.h"

using namespace clang;

namespace loopweave::walk {

static RealRange rangeOfMath(StringRef name, const RealRange &argument, QualType type) {
  constexpr double OverPi = 3.141593;
  const auto is = [&](StringRef stem) { return name == stem || name == stem.str() + "f"; };
  if (is("fabs")) return argument.magnitude();
  if (is("sqrt")) return argument.squareRoot(type);
  if (is("sin") || is("cos") || is("tanh")) return {-1, 1};
  if (is("acos")) return {0, OverPi};
  return is("atan2") ? RealRange{-OverPi, OverPi} : RealRange();
}

RealRange Reals::rangeOf(const Value &number, QualType from, QualType to) const {
  const auto integer = integerType(memory.context, from);
  if (!integer) return number.range.convertedTo(to);
  const bool isPlain = number.isInteger() && !number.wraps && number.needs.empty();
  const auto fixed = isPlain ? number.number.constant() : std::nullopt;
  const auto exactly = [&](std::int64_t least, std::int64_t most) {
    return RealRange::of(static_cast<double>(least), static_cast<double>(most)).convertedTo(to);
  };
  if (fixed) return std::abs(*fixed) <= INT32_MAX ? exactly(*fixed, *fixed) : RealRange();
  if (isPlain && symbols.isInvariant(number.number)) return RealRange::upTo(number.number).convertedTo(to);
  // A number from data may have a small type, a mask or a clamp.
  if (!isPlain || symbols.isExact(number.number)) return {};
  const isl::set values = symbols.range(number.number, point.rank()).range();
  const isl::val least = values.dim_min_val(0), most = values.dim_max_val(0);
  return least.ge(INT32_MIN) && most.le(INT32_MAX) ? exactly(least.num_si(), most.num_si()) : RealRange();
}

Value Reals::truncated(const RealRange &range, QualType type) {
  const auto integer = integerType(memory.context, type);
  if (!integer || !range.isBounded() || std::max(std::abs(range.low), std::abs(range.high)) > INT32_MAX / 2)
    return memory.unknown(type);
  const auto least = static_cast<std::int64_t>(range.low), most = static_cast<std::int64_t>(range.high);
  if (leastOf(*integer).gt(least) || mostOf(*integer).lt(most + (range.size.isZero() ? 0 : RealRange::LargestSize)))
    return memory.unknown(type);
  fixpoint.sawUseForTest |= !range.assumed.empty();
  if (!range.assumed.empty() && !fixpoint.assumesMore) return memory.unknown(type);
  for (const Polynomial &size : range.assumed)
    assumptions.commit({{size, point.flow.may, islValue(0), islValue(RealRange::LargestSize)}}, point.here());
  const isl::pw_aff value = dimension(1, 0);
  const isl::set values =
      value.ge_set(constant(1, least)).intersect(value.le_set(*symbols.affine(range.size + most, 1)));
  return Value::of(symbols.data(call(isl_map_from_range, values)));
}

Value Reals::resultOf(const FunctionDecl &function, const std::vector<Value> &arguments) {
  const Role role = roleOf(&function);
  const QualType type = function.getReturnType();
  RealRange range;
  if (role == Role::MinNumber || role == Role::MaxNumber)
    range = arguments[0].range.extremum(role == Role::MaxNumber, arguments[1].range, true);
  else if (role == Role::Round)
    range = arguments[0].range.rounded();
  else if (role == Role::Math)
    range = rangeOfMath(libraryFunction(&function)->name, arguments[0].range, type);
  return type->isRealFloatingType() ? Value{.range = range} : truncated(range, type);
}

} // namespace loopweave::walk
