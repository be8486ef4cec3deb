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
  if (const auto divisor = right.constant()) {
    if (!symbols.isLinear(left))
      return isQuotient
                 ? std::nullopt
                 : std::optional(symbols.between(islValue(1 - std::abs(*divisor)), islValue(std::abs(*divisor) - 1)));
    const bool isNatural = !symbols.isInvariant(left) && assumptions.isAtLeast(left, 0);
    const Polynomial result =
        symbols.combine(left, std::abs(*divisor), point.rank(), [&](const isl::pw_aff &value, const isl::pw_aff &by) {
          if (isNatural) return isQuotient ? value.div(by).floor() : value.mod(std::abs(*divisor));
          return isQuotient ? value.tdiv_q(by) : value.tdiv_r(by);
        });
    return isQuotient && *divisor < 0 ? result * -1 : result;
  }
  if (!symbols.isInvariant(right)) return std::nullopt;
  if (symbols.isInvariant(left)) {
    const std::string divisor = symbols.spell(right);
    return symbols.wideParameter("(" + divisor + " ? " + symbols.spell(left) + (isQuotient ? " / " : " % ") + divisor +
                                 " : 0)");
  }
  if (const auto atom = left.asAtom(); atom && symbols[*atom].position >= 0)
    dividedDimensions.emplace_back(symbols[*atom].position, right);

  // A numerator that stays within a few multiples of the divisor makes a few affine pieces.
  if (symbols.isLinear(left) && assumptions.isAtLeast(right, 1) && assumptions.isAtLeast(left + right, 1))
    for (int turns = 1; turns <= MostTurns; turns++) {
      if (!assumptions.isAtLeast(right * turns - left, 1)) continue;
      return symbols.combine(left, right, point.rank(), [&](const isl::pw_aff &value, const isl::pw_aff &by) {
        isl::pw_aff result = isQuotient ? fixedLike(value, 0) : value;
        for (int turn = 1; turn < turns; turn++)
          result = call(isl_set_indicator_function, value.ge_set(by.scale(turn)))
                       .cond(isQuotient ? fixedLike(value, turn) : value.sub(by.scale(turn)), result);
        return result;
      });
    }
  // { [instance, result] }
  const isl::pw_aff result = dimension(point.rank() + 1, point.rank()), zero = fixedLike(result, 0);
  const auto among = [&](const isl::set &values) {
    return symbols.data(
        call(isl_map_move_dims, call(isl_map_from_domain, values), isl_dim_out, 0, isl_dim_in, point.rank(), 1));
  };
  if (!isQuotient) {
    const isl::pw_aff divisor = *symbols.affine(right, point.rank() + 1), size = divisor.max(divisor.neg());
    return among(result.lt_set(size).intersect(assumptions.isAtLeast(left, 0) ? result.ge_set(zero)
                                                                              : result.gt_set(size.neg())));
  }
  // A coordinate that is scaled, as in `y * from / to`, stays below the new size.
  for (const auto &[varying, factor] : symbols.coefficients(left)) {
    const auto part = varying.empty() ? std::nullopt : divideExactly(left, factor);
    if (!part || !assumptions.isAtLeast(*part, 0) || !assumptions.isAtLeast(right - *part, 1)) continue;
    const isl::pw_aff size = *symbols.affine(factor, point.rank() + 1), one = fixedLike(result, 1);
    return among(result.le_set(size.sub(one).max(zero)).intersect(result.ge_set(size.add(one).min(zero))));
  }
  return std::nullopt;
}

} // namespace loopweave::walk
