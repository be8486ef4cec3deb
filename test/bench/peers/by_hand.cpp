// The five founding examples with their schedules written out by hand. These trust that no two arrays overlap.
#include "lanes.h"

#include <algorithm>
#include <cmath>

/// Calls body(first, count) on tiles of [0, n) in parallel. The count of a full tile is a constant.
template <int Size, class Body> static void forTiles(long n, Body body) {
#pragma omp parallel firstprivate(body)
  {
#pragma omp for nowait
    for (long first = 0; first < n; first += Size) {
      if (n - first >= Size)
        body(first, std::integral_constant<int, Size>());
      else
        body(first, static_cast<int>(n - first));
    }
    finishStores();
  }
}

void fuse_split(int m, int n, const float *in, float *out) {
  forTiles<256>(static_cast<long>(m) * n, [=](long first, auto count) {
    alignas(64) float square[256];
#pragma omp simd
    for (int i = 0; i < static_cast<int>(count); i++) square[i] = in[first + i] * in[first + i];
    store(out + first, count, [&](int i) { return square[i] + 3; });
  });
}

void two_results(int n, const float *x, const float *y, float *out) {
  forTiles<256>(n, [=](long first, auto count) {
    alignas(64) float cosine[256], sine[256];
#pragma omp simd
    for (int i = 0; i < static_cast<int>(count); i++) {
      float inverse = 1 / std::sqrt(x[first + i] * x[first + i] + y[first + i] * y[first + i]);
      cosine[i] = x[first + i] * inverse;
      sine[i] = y[first + i] * inverse;
    }
    store(out + first, count, [&](int i) { return cosine[i] * cosine[i] - sine[i] * sine[i]; });
  });
}

void add_concat_add(int m, int n, const float *a, const float *b, float *out) {
  forTiles<1>(m, [=](long i, auto) {
    const float *left = a + i * n, *right = b + i * n;
    store(out + i * n, n, [=](int j) { return (left[j] + right[j]) + (left[j] + right[j]); });
    store(out + (i + m) * n, n, [=](int j) { return right[j] + right[j]; });
  });
}

void conversions(int n, const int *a, const int *b, int *out) {
  forTiles<4096>(n, [=](long first, auto count) {
    store(out + first, count,
          [=](int i) { return static_cast<int>((std::int64_t{a[first + i]} + b[first + i]) >> 1); });
  });
}

void tiled_relu(int m, int n, int depth, const float *a, const float *b, const float *bias, float *c) {
  constexpr long Rows = 8, Columns = 512;
#pragma omp parallel for
  for (long top = 0; top < m; top += Rows)
    for (long left = 0; left < n; left += Columns) {
      const long bottom = std::min<long>(top + Rows, m), right = std::min<long>(left + Columns, n);
      for (long row = top; row < bottom; row++)
        for (long k = 0; k < depth; k++) {
          const float factor = a[row * depth + k];
#pragma omp simd
          for (long j = left; j < right; j++) c[row * n + j] += factor * b[k * n + j];
        }
      for (long row = top; row < bottom; row++) {
#pragma omp simd
        for (long j = left; j < right; j++) {
          const float sum = c[row * n + j] + bias[j];
          c[row * n + j] = sum < 0 ? 0 : sum;
        }
      }
    }
}
