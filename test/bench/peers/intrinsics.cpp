// The layers in x86 intrinsics, with calls of glibc's libmvec. These need AVX2, and trust that no two arrays overlap.
#include "lanes.h"

#include <algorithm>
#include <cmath>

#ifdef __AVX512F__
using Floats = __m512;
extern "C" Floats _ZGVeN16v_expf(Floats), _ZGVeN16v_tanhf(Floats);
constexpr auto exponential = _ZGVeN16v_expf, tangent = _ZGVeN16v_tanhf;
static __mmask16 firstLanes(int count) { return static_cast<__mmask16>((1 << count) - 1); }
static Floats splat(float value) { return _mm512_set1_ps(value); }
static Floats greater(Floats a, Floats b) { return _mm512_max_ps(a, b); }
static Floats loadSome(const float *from, int count, float rest) {
  return _mm512_mask_loadu_ps(splat(rest), firstLanes(count), from);
}
static void storeSome(float *to, int count, Floats value) { _mm512_mask_storeu_ps(to, firstLanes(count), value); }
#else
using Floats = __m256;
extern "C" Floats _ZGVdN8v_expf(Floats), _ZGVdN8v_tanhf(Floats);
constexpr auto exponential = _ZGVdN8v_expf, tangent = _ZGVdN8v_tanhf;
static __m256i firstLanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
static Floats splat(float value) { return _mm256_set1_ps(value); }
static Floats greater(Floats a, Floats b) { return _mm256_max_ps(a, b); }
static Floats loadSome(const float *from, int count, float rest) {
  return _mm256_blendv_ps(splat(rest), _mm256_maskload_ps(from, firstLanes(count)), Floats(firstLanes(count)));
}
static void storeSome(float *to, int count, Floats value) { _mm256_maskstore_ps(to, firstLanes(count), value); }
#endif

constexpr int Lanes = VectorBytes / sizeof(float);

/// One vector of a row. The last one may have fewer lanes.
template <bool IsWhole> struct Stretch {
  int first, count;

  Floats load(const float *row, float rest = 0) const {
    if (!IsWhole) return loadSome(row + first, count, rest);
    Floats value;
    std::memcpy(&value, row + first, sizeof value);
    return value;
  }

  void store(float *row, Floats value) const {
    if (!IsWhole) return storeSome(row + first, count, value);
    std::memcpy(row + first, &value, sizeof value);
  }
};

template <class Body> static void forVectors(int n, Body body) {
  int first = 0;
  for (; first + Lanes <= n; first += Lanes) body(Stretch<true>{first, Lanes});
  if (first < n) body(Stretch<false>{first, n - first});
}

template <class Vector, class Combine> static float fold(Vector lanes, Combine combine) {
  constexpr int Count = sizeof lanes / sizeof(float);
  float values[Count];
  std::memcpy(values, &lanes, sizeof lanes);
#pragma GCC unroll 4
  for (int half = Count / 2; half > 0; half /= 2)
    for (int lane = 0; lane < half; lane++) values[lane] = combine(values[lane], values[lane + half]);
  return values[0];
}

template <class Vector> static float total(Vector lanes) {
  return fold(lanes, [](float a, float b) { return a + b; });
}

void gelu(int n, const float *in, float *out) {
  constexpr int Tile = 4096;
#pragma omp parallel for
  for (int first = 0; first < n; first += Tile)
    forVectors(std::min(Tile, n - first), [=](auto at) {
      const Floats x = at.load(in + first);
      at.store(out + first, 0.5f * x * (1 + tangent(0.79788456f * (x + 0.044715f * x * x * x))));
    });
}

void softmax(int m, int n, const float *in, float *out) {
#pragma omp parallel for
  for (long i = 0; i < m; i++) {
    const float *from = in + i * n;
    float *to = out + i * n;
    Floats most = splat(-INFINITY), sum = splat(0);
    forVectors(n, [&](auto at) { most = greater(most, at.load(from, -INFINITY)); });
    const float greatest = fold(most, [](float a, float b) { return std::max(a, b); });
    forVectors(n, [&](auto at) {
      const Floats power = exponential(at.load(from, greatest - 80) - greatest);
      at.store(to, power);
      sum += power;
    });
    const float scale = 1 / total(sum);
    forVectors(n, [&](auto at) { at.store(to, at.load(to) * scale); });
  }
}

void layer_norm(int m, int n, const float *in, const float *weight, const float *bias, float *out) {
#pragma omp parallel for
  for (long i = 0; i < m; i++) {
    const float *from = in + i * n;
    Floats sum = splat(0), squares = splat(0);
    forVectors(n, [&](auto at) { sum += at.load(from); });
    const float mean = total(sum) / static_cast<float>(n);
    forVectors(n, [&](auto at) {
      const Floats deviation = at.load(from, mean) - mean;
      squares += deviation * deviation;
    });
    const float scale = 1 / std::sqrt(total(squares) / static_cast<float>(n) + 1e-5f);
    forVectors(
        n, [&](auto at) { at.store(out + i * n, (at.load(from) - mean) * scale * at.load(weight) + at.load(bias)); });
  }
}

/// Eight partial sums of 32 products. No byte may be -128.
static __m256i dots(const int8_t *w, const int8_t *x) {
  const __m256i a = _mm256_loadu_si256(reinterpret_cast<const __m256i *>(w));
  const __m256i b = _mm256_loadu_si256(reinterpret_cast<const __m256i *>(x));
#if defined __AVX512VNNI__ && defined __AVX512VL__
  return _mm256_dpbusd_epi32(_mm256_setzero_si256(), _mm256_sign_epi8(a, a), _mm256_sign_epi8(b, a));
#else
  return _mm256_madd_epi16(_mm256_maddubs_epi16(_mm256_sign_epi8(a, a), _mm256_sign_epi8(b, a)), _mm256_set1_epi16(1));
#endif
}

// Unlike the example, this keeps eight partial sums of floats for a row, and so rounds in another way.
void quantized_product(int m, int groups, const int8_t *w, const float *w_scale, const int8_t *x, const float *x_scale,
                       float *out) {
#pragma omp parallel for
  for (long i = 0; i < m; i++) {
    __m256 sum = _mm256_setzero_ps();
    for (long g = 0; g < groups; g++)
      sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(dots(w + (i * groups + g) * 32, x + g * 32)),
                            _mm256_set1_ps(w_scale[i * groups + g] * x_scale[g]), sum);
    out[i] = total(sum);
  }
}
