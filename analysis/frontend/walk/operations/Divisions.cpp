#include "analysis/frontend/walk/operations/Divisions.h"

#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {
namespace {

constexpr int MostTurns = 4; ///< `(x + 3 * w) % w` is still followed exactly.

isl::pw_aff fixedLike(const isl::pw_aff &value, std::int64_t number) { return constant(rank(value.domain()), number); }

} // namespace

Divisions::Divisions(Memory &memory, ProgramPoint &point, Assumptions &assumptions)
    : symbols(memory.symbols), point(point), assumptions(assumptions) {}

std::optional<Polynomial> Divisions::quotientOrRemainder(bool isQuotient, const Polynomial &left,
                                                         const Polynomial &right) {
  const auto pick = [&](const Division &division) { return isQuotient ? division.quotient : division.remainder; };
  if (right.isZero()) return std::nullopt;
  const Division division = divide(left, right);
  if (division.remainder.isZero() || contains(rowDivisions, std::pair(left, right))) return pick(division);
  if (!division.quotient.isZero() && left.degree() > 1 && assumptions.isAtLeast(division.remainder, 0) &&
      assumptions.isAtLeast(right - division.remainder, 1) && assumptions.isAtLeast(division.quotient, 0))
    return pick(division);
  if (const auto divisor = right.constant()) return byConstant(isQuotient, left, *divisor);
  if (!symbols.isInvariant(right)) return std::nullopt;
  if (symbols.isInvariant(left)) return invariantDivision(isQuotient, left, right);
  if (const auto atom = left.asAtom(); atom && symbols[*atom].position >= 0)
    dividedDimensions.emplace_back(symbols[*atom].position, right);
  if (const auto exact = inTurns(isQuotient, left, right)) return exact;
  if (!isQuotient) return anyRemainder(left, right);
  if (const auto scaled = scaledCoordinate(left, right)) return scaled;
  return betweenExtremes(left, right);
}

std::optional<Polynomial> Divisions::byConstant(bool isQuotient, const Polynomial &left, std::int64_t divisor) {
  const std::int64_t size = std::abs(divisor);
  if (!symbols.isLinear(left)) {
    if (!isQuotient) return symbols.between(islValue(1 - size), islValue(size - 1));
    const auto half = divisor == 2 ? symbols.half(left) : std::nullopt;
    return half ? half : betweenExtremes(left, divisor);
  }
  const bool isNatural = !symbols.isInvariant(left) && assumptions.isAtLeast(left, 0);
  const Polynomial result =
      symbols.combine(left, size, point.rank(), [&](const isl::pw_aff &value, const isl::pw_aff &by) {
        if (isNatural) return isQuotient ? value.div(by).floor() : value.mod(size);
        return isQuotient ? value.tdiv_q(by) : value.tdiv_r(by);
      });
  return isQuotient && divisor < 0 ? result * -1 : result;
}

Polynomial Divisions::invariantDivision(bool isQuotient, const Polynomial &left, const Polynomial &right) {
  const std::string divisor = symbols.spell(right);
  std::string result = symbols.spell(left) + (isQuotient ? " / " : " % ") + divisor;
  // The least number of its type traps when it is divided by -1.
  if (const std::optional<int> atom = left.asAtom();
      atom && symbols[*atom].parameter.type.isSigned && symbols[*atom].parameter.type.bits == 64) {
    const IntegerType &type = symbols[*atom].parameter.type;
    const std::string negated = "(" + type.spelling + ")" + symbols.spellAs(left * -1, type, true);
    result = divisor + " == -1 ? " + (isQuotient ? negated : "0") + " : " + result;
  }
  return symbols.wideParameter("(" + divisor + " ? " + result + " : 0)");
}

/// A numerator that stays within a few multiples of the divisor makes a few affine pieces.
std::optional<Polynomial> Divisions::inTurns(bool isQuotient, const Polynomial &left, const Polynomial &right) {
  if (!symbols.isLinear(left) || !assumptions.isAtLeast(right, 1)) return std::nullopt;
  const auto turnsAbove = [&](const Polynomial &value) -> std::optional<int> {
    for (int turns = 1; turns <= MostTurns; turns++)
      if (assumptions.isAtLeast(right * turns - value, 1)) return turns;
    return std::nullopt;
  };
  const auto below = turnsAbove(left * -1), above = below ? turnsAbove(left) : std::nullopt;
  if (!above) return std::nullopt;
  return symbols.combine(left, right, point.rank(), [&](const isl::pw_aff &value, const isl::pw_aff &by) {
    isl::pw_aff result = isQuotient ? fixedLike(value, 0) : value;
    const auto addTurn = [&](int turn) {
      const isl::pw_aff multiple = by.scale(turn);
      result = call(isl_set_indicator_function, turn > 0 ? value.ge_set(multiple) : value.le_set(multiple))
                   .cond(isQuotient ? fixedLike(value, turn) : value.sub(multiple), result);
    };
    for (int turn = 1; turn < *above; turn++) addTurn(turn);
    for (int turn = 1; turn < *below; turn++) addTurn(-turn);
    return result;
  });
}

Polynomial Divisions::among(const isl::set &values) {
  return symbols.data(
      call(isl_map_move_dims, call(isl_map_from_domain, values), isl_dim_out, 0, isl_dim_in, point.rank(), 1));
}

Polynomial Divisions::anyRemainder(const Polynomial &left, const Polynomial &right) {
  const isl::pw_aff result = dimension(point.rank() + 1, point.rank()), zero = fixedLike(result, 0);
  const isl::pw_aff divisor = *symbols.affine(right, point.rank() + 1), size = divisor.max(divisor.neg());
  return among(
      result.lt_set(size).intersect(assumptions.isAtLeast(left, 0) ? result.ge_set(zero) : result.gt_set(size.neg())));
}

/// A coordinate that is scaled, as in `y * from / to`, stays below the new size.
std::optional<Polynomial> Divisions::scaledCoordinate(const Polynomial &left, const Polynomial &right) {
  const isl::pw_aff result = dimension(point.rank() + 1, point.rank()), zero = fixedLike(result, 0);
  for (const auto &[varying, factor] : symbols.coefficients(left)) {
    const auto part = varying.empty() ? std::nullopt : divideExactly(left, factor);
    if (!part || !assumptions.isAtLeast(*part, 0) || !assumptions.isAtLeast(right - *part, 1)) continue;
    const isl::pw_aff size = *symbols.affine(factor, point.rank() + 1), one = fixedLike(result, 1);
    return among(result.le_set(size.sub(one).max(zero)).intersect(result.ge_set(size.add(one).min(zero))));
  }
  return std::nullopt;
}

/// Any quotient lies between those of the least and the greatest numerator.
std::optional<Polynomial> Divisions::betweenExtremes(const Polynomial &left, const Polynomial &right) {
  const auto ends = symbols.extremes(left, point.here());
  if (!ends) return std::nullopt;
  const std::string divisor = symbols.spell(right);
  const auto quotient = [&](const Polynomial &ifPositive, const Polynomial &ifNegative) {
    const bool isPositive = right.constant().value_or(0) > 0;
    if (isPositive && ifPositive.isZero()) return constant(point.rank() + 1, 0);
    const std::string plain = symbols.spell(symbols.linearized(ifPositive)) + " / " + divisor;
    const std::string text = isPositive ? plain
                                        : divisor + " > 0 ? " + plain + " : " + divisor + " ? " +
                                              symbols.spell(symbols.linearized(ifNegative)) + " / " + divisor + " : 0";
    return *symbols.affine(symbols.wideParameter("(" + text + ")"), point.rank() + 1);
  };
  const isl::pw_aff result = dimension(point.rank() + 1, point.rank());
  const isl::pw_aff least = quotient(ends->first, ends->second), greatest = quotient(ends->second, ends->first);
  return among(result.ge_set(least).intersect(result.le_set(greatest)));
}

} // namespace loopweave::walk
