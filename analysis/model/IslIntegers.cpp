#include "analysis/model/IslIntegers.h"

#include "analysis/model/Isl.h"

#include <gmp.h>

#include <numeric>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
decltype(mpz_init) __real___gmpz_init;
decltype(mpz_clear) __real___gmpz_clear;
decltype(mpz_set) __real___gmpz_set;
decltype(mpz_set_si) __real___gmpz_set_si;
decltype(mpz_add) __real___gmpz_add, __real___gmpz_sub, __real___gmpz_mul, __real___gmpz_addmul, __real___gmpz_submul,
    __real___gmpz_gcd, __real___gmpz_lcm, __real___gmpz_divexact;
int __real___gmpz_cmp(mpz_srcptr a, mpz_srcptr b), __real___gmpz_cmpabs(mpz_srcptr a, mpz_srcptr b);
int __real___gmpz_cmp_ui(mpz_srcptr a, unsigned long b), __real___gmpz_cmp_si(mpz_srcptr a, long b);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace loopweave {
namespace {

/// The memory of an integer that has been cleared.
struct Spare {
  Spare *next;
};
static_assert(sizeof(Spare) <= sizeof(mp_limb_t) && sizeof(long) == sizeof(mp_limb_t));

[[gnu::tls_model("initial-exec")]] thread_local ArithmeticLeft left;
[[gnu::tls_model("initial-exec")]] thread_local Spare *spares = nullptr;

void spend(std::int64_t work) {
  left.inBudget -= work;
  left.inAllowance -= work;
  if ((left.inBudget | left.inAllowance) >= 0) return;
  left.inBudget = INT64_MAX;
  isl_ctx_abort(islContext().get());
}

std::int64_t wordPairs(mpz_srcptr a, mpz_srcptr b) { return std::abs(std::int64_t{a->_mp_size} * b->_mp_size); }

/// A product of two such integers, plus a third, fits a `long`. GMP keeps the first word readable, even of zero.
bool isSmall(mpz_srcptr a) {
  constexpr mp_limb_t Limit = mp_limb_t{1} << (GMP_NUMB_BITS / 2 - 1);
  return (mpz_size(a) <= 1) & (a->_mp_d[0] * mpz_size(a) < Limit);
}

long valueOf(mpz_srcptr small) { return small->_mp_size * static_cast<long>(small->_mp_d[0]); }

template <class Number> int compare(Number a, Number b) { return (a > b) - (a < b); }

void store(mpz_ptr result, long value) {
  if (result->_mp_alloc == 0) return __real___gmpz_set_si(result, value);
  result->_mp_d[0] = value < 0 ? -static_cast<mp_limb_t>(value) : value;
  result->_mp_size = compare(value, 0L);
}

template <class Operation> void apply(mpz_ptr result, mpz_srcptr a, mpz_srcptr b, Operation onSmall, auto *onLarge) {
  if (isSmall(a) && isSmall(b)) return store(result, onSmall(valueOf(a), valueOf(b)));
  onLarge(result, a, b);
}

void addProduct(mpz_ptr result, mpz_srcptr a, mpz_srcptr b, long sign, auto *onLarge) {
  if (mpz_sgn(a) == 0 || mpz_sgn(b) == 0) return;
  if (!isSmall(result)) return onLarge(result, a, b);
  apply(result, a, b, [&](long x, long y) { return valueOf(result) + sign * x * y; }, onLarge);
}

void takeSpare(mpz_ptr result) { *result = {1, 0, reinterpret_cast<mp_limb_t *>(std::exchange(spares, spares->next))}; }

} // namespace

ArithmeticLeft &arithmeticLeft() { return left; }

void releaseSpareIntegers() {
  for (mpz_t each; spares; __real___gmpz_clear(each)) takeSpare(each);
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void __wrap___gmpz_init(mpz_ptr result) { spares ? takeSpare(result) : __real___gmpz_init(result); }

void __wrap___gmpz_clear(mpz_ptr a) {
  if (a->_mp_alloc != 1) return __real___gmpz_clear(a);
  spares = new (a->_mp_d) Spare{spares};
}

void __wrap___gmpz_set(mpz_ptr result, mpz_srcptr a) {
  spend(1);
  isSmall(a) ? store(result, valueOf(a)) : __real___gmpz_set(result, a);
}

void __wrap___gmpz_set_si(mpz_ptr result, long a) { store(result, a); }

void __wrap___gmpz_add(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  apply(result, a, b, std::plus(), __real___gmpz_add);
}

void __wrap___gmpz_sub(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  apply(result, a, b, std::minus(), __real___gmpz_sub);
}

void __wrap___gmpz_mul(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  spend(1 + wordPairs(a, b));
  apply(result, a, b, std::multiplies(), __real___gmpz_mul);
}

void __wrap___gmpz_addmul(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  addProduct(result, a, b, 1, __real___gmpz_addmul);
}

void __wrap___gmpz_submul(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  addProduct(result, a, b, -1, __real___gmpz_submul);
}

void __wrap___gmpz_divexact(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  apply(result, a, b, std::divides(), __real___gmpz_divexact);
}

void __wrap___gmpz_gcd(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  spend(1 + 4 * wordPairs(a, b));
  apply(result, a, b, [](long x, long y) { return std::gcd(x, y); }, __real___gmpz_gcd);
}

void __wrap___gmpz_lcm(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  apply(result, a, b, [](long x, long y) { return std::lcm(x, y); }, __real___gmpz_lcm);
}

int __wrap___gmpz_cmp(mpz_srcptr a, mpz_srcptr b) {
  return isSmall(a) && isSmall(b) ? compare(valueOf(a), valueOf(b)) : __real___gmpz_cmp(a, b);
}

int __wrap___gmpz_cmpabs(mpz_srcptr a, mpz_srcptr b) {
  return isSmall(a) && isSmall(b) ? compare(std::abs(valueOf(a)), std::abs(valueOf(b))) : __real___gmpz_cmpabs(a, b);
}

int __wrap___gmpz_cmp_si(mpz_srcptr a, long b) {
  return isSmall(a) ? compare(valueOf(a), b) : __real___gmpz_cmp_si(a, b);
}

int __wrap___gmpz_cmp_ui(mpz_srcptr a, unsigned long b) {
  if (mpz_sgn(a) < 0) return -1;
  return isSmall(a) ? compare<unsigned long>(valueOf(a), b) : __real___gmpz_cmp_ui(a, b);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace loopweave
