// Polynomials with integer coefficients. The unknowns are the atoms of a `Symbols` table.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace loopweave::walk {

using Monomial = std::vector<int>; ///< Atoms in ascending order; a power repeats its atom.

struct Polynomial {
  std::map<Monomial, std::int64_t> terms; ///< No coefficient is zero.
  bool overflowed = false;                ///< A coefficient or the number of terms grew too large: it means nothing.

  Polynomial(std::int64_t value = 0) : Polynomial({}, value) {} // NOLINT(google-explicit-constructor)
  Polynomial(const Monomial &monomial, std::int64_t coefficient);
  static Polynomial ofAtom(int atom) { return {{atom}, 1}; }

  bool isZero() const { return terms.empty(); }
  std::optional<std::int64_t> constant() const;
  /// The atom, if this is nothing else.
  std::optional<int> asAtom() const;
  std::set<int> atoms() const;
  int degree() const;

  /// The terms whose monomial passes.
  Polynomial filter(const std::function<bool(const Monomial &)> &keep) const;
  Polynomial substitute(const std::map<int, Polynomial> &values) const;

  friend auto operator<=>(const Polynomial &, const Polynomial &) = default;
};

Polynomial operator+(Polynomial left, const Polynomial &right);
Polynomial operator-(const Polynomial &left, const Polynomial &right);
Polynomial operator*(const Polynomial &left, const Polynomial &right);

struct Division {
  Polynomial quotient, remainder;
};

/// Takes out every term that is a multiple of the divisor's leading term: `y * w + 2 * y + x` over `w + 2` is `y`,
/// and `x` remains.
Division divide(const Polynomial &dividend, const Polynomial &divisor);
std::optional<Polynomial> divideExactly(const Polynomial &dividend, const Polynomial &divisor);

} // namespace loopweave::walk
