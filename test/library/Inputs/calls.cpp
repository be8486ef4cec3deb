// Calls each function of the library's table inside a region. Each region is reversed, and stores at a place that the
// call's value decides, so a wrong model of the call gives a wrong result or a refusal.
#define _GLIBCXX_ASSERTIONS
#include "case.h"
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <omp.h>
#include <string>
#include <string_view>
#include <utility>
#include <valarray>
#if __cplusplus >= 202002L
#include <span>
#endif

constexpr int N = 6;

template <class T> void report(const T *values) {
  for (int i = 0; i < N; i++) printf("%La ", (long double)values[i]);
  puts("");
}

#define MATH(T, s)                                                                                                     \
  (acos##s(x) + acosh##s(x + 1) + asin##s(x) + asinh##s(x) + atan##s(x) + atanh##s(x) + cbrt##s(x) + ceil##s(x) +      \
   cos##s(x) + cosh##s(x) + erf##s(x) + erfc##s(x) + exp##s(x) + exp10##s(x) + exp2##s(x) + expm1##s(x) + fabs##s(x) + \
   floor##s(x) + ilogb##s(x) + j0##s(x) + j1##s(x) + llrint##s(x) + llround##s(x) + log##s(x) + log10##s(x) +          \
   log1p##s(x) + log2##s(x) + logb##s(x) + lrint##s(x) + lround##s(x) + nearbyint##s(x) + rint##s(x) + round##s(x) +   \
   roundeven##s(x) + sin##s(x) + sinh##s(x) + sqrt##s(x) + tan##s(x) + tanh##s(x) + tgamma##s(x) + trunc##s(x) +       \
   y0##s(x) + y1##s(x) + atan2##s(x, 2) + copysign##s(x, -1) + fdim##s(x, 0) + fmod##s(3, x) + hypot##s(x, 1) +        \
   nextafter##s(x, 2) + pow##s(x, x) + remainder##s(3, x) + ldexp##s(x, 2) + scalbln##s(x, 2) + scalbn##s(x, 2) +      \
   jn##s(2, x) + yn##s(2, x) + fmin##s(x, 0.3) + fmax##s(x, 0.3) + fma##s(x, x, 1) + frexp##s(x, &powers[i]) +         \
   modf##s(x, &wholes[i]) + (sincos##s(x, &sines[i], &cosines[i]), 0) + __builtin_cabs##s(z) + __builtin_carg##s(z) +  \
   __builtin_cimag##s(z) +                                                                                             \
   __builtin_creal##s(__builtin_ccos##s(z) + __builtin_ccosh##s(z) + __builtin_cexp##s(z) + __builtin_clog##s(z) +     \
                      __builtin_conj##s(z) + __builtin_cproj##s(z) + __builtin_csin##s(z) + __builtin_csinh##s(z) +    \
                      __builtin_csqrt##s(z) + __builtin_ctan##s(z) + __builtin_ctanh##s(z) + __builtin_cpow##s(z, z)))

template <class T, class Z> void math(T step) {
  T in[N], out[N], wholes[N], sines[N], cosines[N];
  int powers[N];
  for (int i = 0; i < N; i++) in[i] = step * (i + 1);
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    const T x = in[i];
    const Z z = x;
    if constexpr (sizeof(T) == sizeof(float))
      out[i] = MATH(float, f);
    else if constexpr (sizeof(T) == sizeof(double))
      out[i] = MATH(double, );
    else
      out[i] = MATH(long double, l);
  }
  report(out), report(wholes), report(sines), report(cosines), report(powers);
}

void numbers(const int *in, const float *real) {
  int out[8 * N] = {};
  float sums[N];
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    __builtin_prefetch(in + i);
    if (i < 0 || __builtin_is_constant_evaluated()) __builtin_unreachable();
#ifdef __clang__
    __builtin_assume(i >= 0);
#endif
    assert(i < N);
    const int *own = (const int *)__builtin_assume_aligned(std::launder(std::addressof(std::as_const(in[i]))), 4);
    const int one = std::min(1, N) * std::max({1, 0}) * std::min({1, 2}) * std::clamp(7, 0, std::max(0, 1));
    const long place = __builtin_expect(abs(-i) + labs(0L) + llabs(0LL), 0) + std::abs(0L * i);
    out[__builtin_expect_with_probability(place, 0, 0.5) * one] = std::move(*std::__addressof(std::forward<const int &>(*own)));
    sums[i] = std::fma(std::fmin(real[i], 0.5f), std::fmax(real[i], 0.0f), 1.0f);
  }
  report(out), report(sums);
}

void complexes(const float *real) {
  using Z = std::complex<float>;
  float out[N];
  Z kept[N];
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    const Z z(real[i], 1), w = std::complex<double>(z).real();
    kept[i] = z, kept[i] += w, kept[i] -= 1.0f, kept[i] *= z, kept[i] /= 2.0f;
    kept[i].real(kept[i].imag()), kept[i].imag(z.real());
    const Z all = conj(z) + cos(z) - cosh(z) * exp(z) / log(z) + log10(z) + sin(z) + sinh(z) + sqrt(z) + tan(z) + tanh(z) +
                  (+z) + (-z) + pow(z, w) + pow(2.0f, z) + std::polar(1.0f, real[i]) + (2.0f + z) + (2.0f - z) + 2.0f * z +
                  2.0f / z + Z(std::complex<double>(1, 2));
    out[i] = abs(all) + arg(z) + imag(z) + norm(z) + std::real(kept[i]) + (z == w) + (z != w) + (1.0f == z);
  }
  report(out);
}

/// Each way to the first element, and each to the size, in one subscript.
template <class Sequence> void sequence(const Sequence &s) {
  int out[N + 1] = {};
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    const long size = s.size(), zero = (s.end() - s.begin() - size) + s.empty() + (s.rend() - s.rbegin() - size);
    out[i + zero] = s[i] + s.data()[i] + s.front() + s.back() + s.begin()[i] + s.rbegin()[i];
  }
  report(out);
}

template <class Sequence> void owned(Sequence &s, Sequence &other) {
  int out[N + 1] = {};
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    const long size = std::size(s), zero = (s.cend() - s.cbegin() - size) + (s.crend() - s.crbegin() - size) + std::empty(s);
    out[i + zero + (std::end(s) - std::begin(s) - size) + (std::cend(s) - std::cbegin(s) - size)] =
        s.at(i) + std::data(s)[i] + std::rbegin(s)[i] + std::rend(s)[-1];
  }
  report(out);
  s.swap(other);
}

void views(const std::string &text, std::string_view view, std::initializer_list<int> list, const std::valarray<int> &many,
           const std::unique_ptr<int[]> &one, const std::shared_ptr<int[]> &shared) {
  int out[N + 1] = {};
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    const std::string_view copy(view), part(text.c_str() + i, 1);
    const std::initializer_list<int> same(list);
    out[i + (text.length() - text.size()) + (view.length() - view.size()) + (list.end() - list.begin() - list.size())] =
        part[0] + copy.at(i) + same.begin()[i] + many[many.size() - 1 - i] + (one && shared) + one[i] + one.get()[i] +
        shared[i] + shared.get()[i];
  }
  report(out);
}

void pointers(const std::unique_ptr<std::pair<int, int>> &one, const std::shared_ptr<std::pair<int, int>> &shared,
              std::vector<std::pair<int, int>> &pairs) {
  using Forward [[maybe_unused]] = std::vector<std::pair<int, int>>::iterator;
  int out[N];
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    Forward it, start(pairs.data());
    it = start + 2, it += i, it -= 1, ++it, it++, --it, it--, it = Forward(it) - 1;
    std::reverse_iterator<Forward> back(it + 1);
    back = back + 2, back += 1, back -= 1, ++back, back++, --back, back--, back = back - 2;
    const std::reverse_iterator<int *> raw(out + N);
    out[it - start] = one->first + (*one).second + shared->first + (*shared).second + it->first + (*it).second + it[0].first +
                      it.base()->first + back->first + (*back).second + back[0].first + (back.base() - 1)->first +
                      (it == start) + (it != start) + (it < start) + (it <= start) + (it > start) + (it >= start) +
                      (raw.base() - out);
  }
  report(out);
}

#if __cplusplus >= 202002L
void spans(std::vector<int> &all) {
  int out[N];
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    const std::span<int> none, whole(all), counted(all.data(), N), ranged(all.begin(), all.end());
    const auto owner = std::make_unique_for_overwrite<int[]>(1);
    owner[0] = none.size() + whole.first(i + 1).back() + counted.last(i + 1)[0] + ranged.subspan(i, 1)[0] + std::ssize(all);
    out[i] = owner[0];
  }
  report(out);
  sequence(std::span(all));
}
#endif

struct Pair {
  int a, b;
};

void runs(const int *in) {
  int rows[N][8], found[N];
  Pair pairs[N][4] = {};
  std::array<int, 3> small[N];
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    int *row = rows[i];
    memset(row, 0, sizeof rows[i]), std::fill(row, row + 2, 3), std::fill_n(row + 2, 2, 4.0), std::iota(row + 4, row + 8, i);
    std::copy(in, in + 2, row), std::copy_n(in + i, 2, row + 2), memcpy(row + 1, in, 4), memmove(row, row + 1, 8);
    std::reverse(row, row + 8), std::rotate(row, row + 3, row + 8), std::nth_element(row, row + 4, row + 8);
    std::partial_sort(row, row + 2, row + 8), std::stable_sort(row, row + 5), std::sort(row, row + 8), std::swap(row[0], row[1]);
    std::swap(row[0], row[1]);
    found[i] = *std::min_element(row, row + 8) + *std::max_element(row, row + 8) + std::binary_search(row, row + 8, 5) +
               std::count(row, row + 8, 5) + (std::find(row, row + 8, 5) - row) + (std::lower_bound(row, row + 8, 5) - row) +
               (std::upper_bound(row, row + 8, 5) - row);
    std::fill(pairs[i], pairs[i] + 1, Pair{i, 1}), std::fill_n(pairs[i] + 1, 1, Pair{2, i});
    std::copy(pairs[i], pairs[i] + 1, pairs[i] + 2), std::copy_n(pairs[i] + 1, 1, pairs[i] + 3);
    small[i].fill(i);
  }
  show(rows, sizeof rows), show(pairs, sizeof pairs), show(small, sizeof small), report(found);
}

void allocations(const std::vector<int> &in, const std::valarray<int> &many, const std::string &text) {
  int out[4 * N] = {};
#pragma weave reverse(i)
  for (int i = 0; i < N; i++) {
    std::vector<int> none, sized(2), filled(3, i), copy(in), listed{1, 2}, part(in.begin(), in.begin() + 2);
    const std::vector<std::vector<int>> rows(2, filled);
    const std::valarray<int> no, two(2), three(i, 3), same(many), some(in.data(), 4);
    std::string empty, letters(2, 'a'), again(text), literal("abc");
    const int place = i + (sized.size() - 2) + (filled.size() - 3) + (three.size() - 3) + (two.size() - 2) + (letters.size() - 2);
    none.reserve(4), none.resize(1), none.resize(2, 5), none.assign(3, i), none.push_back(1), none.emplace_back(2), none.pop_back();
    empty.reserve(4), empty.resize(1), empty.resize(2, 'b'), empty.assign(3, 'c'), empty.push_back('d'), empty.pop_back();
    sized.clear(), letters.clear();
    const std::unique_ptr<int[]> nothing, taken(new int[2]()), made = std::make_unique<int[]>(2);
    int *a = (int *)malloc(4), *b = (int *)calloc(1, 4), *c = (int *)aligned_alloc(4, 4), *d = (int *)alloca(4);
    *a = *c = *d = i;
    out[place] = none.size() + copy[i] + listed[1] + part[1] + rows.size() + no.size() + three[2] + same[i] + some[3] +
                 empty.size() + again.size() + literal.size() + taken[1] + made[1] + *a + *b + *c + *d;
    free(a), free(b), free(c);
  }
  report(out);
}

struct Sizes {
  int rows = 2, columns = 2;
} sizes;

/// These keep their order, and do not keep the bounds from being read before the region.
void quiet(FILE *log, double *out) {
#pragma weave split(i, 2)
  for (int i = 0; i < sizes.rows; i++) {
    printf("%d", i), puts(""), putchar('.'), fprintf(log, "%d", i), fputs("s", log), fputc('c', log), putc('c', log);
    fwrite("w", 1, 1, log), fflush(log);
    out[i] = rand() % 7 + (drand48() < 2) + random() % 7;
  }
}

/// The table has these for what they do around a region, or in a time loop.
void elsewhere(std::vector<int> &v, std::valarray<int> &a, std::unique_ptr<int[]> &u, std::shared_ptr<int[]> &s) {
  jmp_buf place;
  sigjmp_buf other;
  if (_setjmp(place) || (setjmp)(place) || __sigsetjmp(other, 0)) std::__glibcxx_assert_fail("", 0, "", "");
#ifdef _OPENMP
  if (omp_get_thread_num() + (omp_get_wtime() < 0)) return;
#endif
  a.swap(a), u.swap(u), s.swap(s);
  printf("%d\n", v.capacity() >= v.size());
}

int main() {
  auto in = ints(N + 2, 9), other = in;
  const auto real = floats(N);
  math<float, _Complex float>(0.1f), math<double, _Complex double>(0.1), math<long double, _Complex long double>(0.1L);
  numbers(in.data(), real.data()), complexes(real.data());
  std::string text = "abcdefgh", more = text;
  std::array<int, N> array = {1, 2, 3, 4, 5, 6}, second = array;
  sequence(in), sequence(text), sequence(array), sequence(std::string_view(text));
  owned(in, other), owned(text, more), owned(array, second);
  std::valarray<int> many(in.data(), N);
  auto one = std::make_unique<int[]>(N);
  std::shared_ptr<int[]> shared(new int[N]());
  views(text, text, {1, 2, 3, 4, 5, 6}, many, one, shared);
  std::vector<std::pair<int, int>> pairs(N + 4, {3, 4});
  pointers(std::make_unique<std::pair<int, int>>(1, 2), std::make_shared<std::pair<int, int>>(5, 6), pairs);
#if __cplusplus >= 202002L
  spans(in);
#endif
  runs(in.data()), allocations(in, many, text);
  double drawn[N] = {};
  quiet(stdout, drawn), report(drawn);
  elsewhere(in, many, one, shared);
}
