#include "analysis/frontend/walk/arrays/Reaches.h"

#include "analysis/model/Strings.h"

namespace loopweave::walk {
namespace {

/// The invariant whose product with `part` has the very terms that `whole` has in the varying atoms of `part`.
std::optional<Polynomial> multipleWithin(const Symbols &symbols, const Polynomial &whole, const Polynomial &part) {
  std::map<Monomial, Polynomial> all = symbols.coefficients(whole), own = symbols.coefficients(part);
  own.erase(Monomial());
  const auto factor = own.empty() ? std::nullopt : divideExactly(all[own.begin()->first], own.begin()->second);
  const auto fits = [&](const auto &term) { return all[term.first] == *factor * term.second; };
  return factor && !factor->isZero() && std::ranges::all_of(own, fits) ? factor : std::nullopt;
}

/// A value that is never above this one, in which the conditions have replaced what they can.
Polynomial lowered(const Symbols &symbols, Polynomial value, const Alternative &offset, std::vector<Need> &needs) {
  for (const Polynomial &positive : offset.positive)
    if (const auto factor = multipleWithin(symbols, value, positive); factor && magnitude(*factor) > 0) {
      value = value - *factor * (positive - 1);
      needs.push_back({*factor, offset.where, islValue(0), {}});
    }
  return value;
}

Polynomial leastAmong(Symbols &symbols, const std::vector<Polynomial> &values) {
  std::map<Polynomial, std::int64_t> constants; // The least for each sum of the other terms.
  for (const Polynomial &value : values) {
    const std::int64_t constant = value.filter(&Monomial::empty).constant().value();
    std::int64_t &least = constants.try_emplace(value - constant, constant).first->second;
    least = std::min(least, constant);
  }
  std::optional<Polynomial> least;
  for (const auto &[terms, constant] : constants) {
    const std::string own = symbols.spell(terms + constant), other = least ? symbols.spell(*least) : "";
    least =
        least ? symbols.wideParameter("(" + own + " < " + other + " ? " + own + " : " + other + ")") : terms + constant;
  }
  return least.value();
}

} // namespace

std::optional<Reach> narrowedReach(Symbols &symbols, const std::vector<Alternative> &offsets, const Shape &shape,
                                   int axis) {
  Reach reach;
  // The second of each pair is for the negated offset.
  std::vector<std::array<Polynomial, 2>> bounds;
  for (int k = 0; k < count(offsets); k++) {
    Polynomial sum;
    for (int each = axis; each < count(shape.strides); each++)
      sum = sum + shape.coordinates[k][each] * shape.strides[each];
    bounds.push_back(
        {lowered(symbols, sum, offsets[k], reach.needs), lowered(symbols, sum * -1, offsets[k], reach.needs)});
  }
  if (reach.needs.empty()) return std::nullopt;
  std::array<std::vector<Polynomial>, 2> ends;
  for (int k = 0; k < count(offsets); k++)
    for (int side = 0; side < 2 && !offsets[k].where.is_empty(); side++) {
      const auto extremes = symbols.extremes(bounds[k][side], offsets[k].where);
      if (!extremes) return std::nullopt;
      ends[side].push_back(extremes->first);
    }
  if (ends[0].empty()) return std::nullopt;
  reach.least = leastAmong(symbols, ends[0]);
  reach.greatest = leastAmong(symbols, ends[1]) * -1;
  return reach;
}

} // namespace loopweave::walk
