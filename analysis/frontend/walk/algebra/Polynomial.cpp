#include "analysis/frontend/walk/algebra/Polynomial.h"

#include <algorithm>
#include <iterator>

namespace loopweave::walk {
namespace {

constexpr std::size_t MostTerms = 256;
constexpr std::size_t HighestDegree = 12;

void addTerm(Polynomial &sum, const Monomial &monomial, std::int64_t coefficient) {
  std::int64_t &total = sum.terms[monomial];
  if (__builtin_add_overflow(total, coefficient, &total) || total == INT64_MIN) sum.overflowed = true;
  if (total == 0) sum.terms.erase(monomial);
  if (sum.terms.size() > MostTerms || monomial.size() > HighestDegree) sum.overflowed = true;
}

/// By degree and then alphabetically, an order that multiplication keeps.
bool precedes(const Monomial &left, const Monomial &right) {
  return left.size() != right.size() ? left.size() > right.size() : left < right;
}

} // namespace

Polynomial::Polynomial(const Monomial &monomial, std::int64_t coefficient) { addTerm(*this, monomial, coefficient); }

std::optional<std::int64_t> Polynomial::constant() const {
  if (overflowed || degree() > 0) return std::nullopt;
  return terms.empty() ? 0 : terms.begin()->second;
}

std::optional<int> Polynomial::asAtom() const {
  if (terms.size() != 1 || terms.begin()->first.size() != 1 || terms.begin()->second != 1) return std::nullopt;
  return terms.begin()->first[0];
}

std::set<int> Polynomial::atoms() const {
  std::set<int> all;
  for (const auto &[monomial, coefficient] : terms) all.insert(monomial.begin(), monomial.end());
  return all;
}

int Polynomial::degree() const {
  std::size_t highest = 0;
  for (const auto &[monomial, coefficient] : terms) highest = std::max(highest, monomial.size());
  return static_cast<int>(highest);
}

Polynomial Polynomial::filter(const std::function<bool(const Monomial &)> &keep) const {
  Polynomial kept = *this;
  std::erase_if(kept.terms, [&](const auto &term) { return !keep(term.first); });
  return kept;
}

Polynomial Polynomial::substitute(const std::map<int, Polynomial> &values) const {
  Polynomial sum;
  sum.overflowed = overflowed;
  for (const auto &[monomial, coefficient] : terms) {
    Polynomial product = coefficient;
    for (const int atom : monomial) product = product * (values.contains(atom) ? values.at(atom) : ofAtom(atom));
    sum = sum + product;
  }
  return sum;
}

Polynomial operator+(Polynomial left, const Polynomial &right) {
  left.overflowed |= right.overflowed;
  for (const auto &[monomial, coefficient] : right.terms) addTerm(left, monomial, coefficient);
  return left;
}

Polynomial operator-(const Polynomial &left, const Polynomial &right) { return left + right * -1; }

Polynomial operator*(const Polynomial &left, const Polynomial &right) {
  Polynomial product;
  product.overflowed = left.overflowed || right.overflowed;
  if (product.overflowed) return product;
  for (const auto &[first, firstCoefficient] : left.terms)
    for (const auto &[second, secondCoefficient] : right.terms) {
      Monomial monomial;
      std::ranges::merge(first, second, std::back_inserter(monomial));
      std::int64_t coefficient = 0;
      product.overflowed |= __builtin_mul_overflow(firstCoefficient, secondCoefficient, &coefficient);
      addTerm(product, monomial, coefficient);
    }
  return product;
}

Division divide(const Polynomial &dividend, const Polynomial &divisor) {
  if (divisor.isZero()) return {0, dividend};
  const auto leading = [](const Polynomial &polynomial) {
    return *std::ranges::min_element(polynomial.terms, precedes, [](const auto &term) { return term.first; });
  };
  const auto [head, headCoefficient] = leading(divisor);
  Division result;
  Polynomial rest = dividend;
  while (!rest.isZero()) {
    if (rest.overflowed) return {0, dividend};
    const auto [monomial, coefficient] = leading(rest);
    if (std::ranges::includes(monomial, head) && coefficient % headCoefficient == 0) {
      Monomial factor;
      std::ranges::set_difference(monomial, head, std::back_inserter(factor));
      const Polynomial part(factor, coefficient / headCoefficient);
      result.quotient = result.quotient + part;
      rest = rest - part * divisor;
    } else {
      result.remainder = result.remainder + Polynomial(monomial, coefficient);
      rest.terms.erase(monomial);
    }
  }
  return result;
}

std::optional<Polynomial> divideExactly(const Polynomial &dividend, const Polynomial &divisor) {
  const Division division = divide(dividend, divisor);
  if (divisor.isZero() || !division.remainder.isZero()) return std::nullopt;
  return division.quotient;
}

} // namespace loopweave::walk
