// The matrix product of sgemm.cpp, then bias and ReLU. With a library these are two passes over C.
//
//   parallel for each panel of 192 columns, for each block of 256 values of k
//     pack the block of b
//     for each six rows of c
//       for each 6 x Columns tile: tile += a * packed b
//       in the last block of k: c = max(c + bias, 0)
#include "harness.h"

#include <algorithm>

// Six rows of this many fill three quarters of the vector registers.
#ifdef __AVX512F__
constexpr int Columns = 64;
#else
constexpr int Columns = 16;
#endif

void sgemm_relu(int m, int n, int depth, const float *a, const float *b, const float *bias, float *c) {
#pragma weave stage(product) split(j, 192) as(jc, j) split(k, 256) as(kc, k) split(i, 6) split(j, Columns)
#pragma weave reorder(jc, kc, io, jo, k, ii, ji) parallel(jc) cache(b, kc) cache(c, jo) unroll(ii) vectorize(ji)
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * depth + k] * b[k * n + j];

#pragma compute_at(product.io) vectorize(j)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = std::max(c[i * n + j] + bias[j], 0.0f);
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 3072), n = size_argument(argc, argv, 2, 3072),
      depth = size_argument(argc, argv, 3, 256);
  float *a = signed_floats(m * depth), *b = signed_floats(depth * n), *bias = signed_floats(n),
        *c = signed_floats(m * n);
  result(c, sizeof(float) * m * n);
  while (timing()) sgemm_relu(m, n, depth, a, b, bias, c);
}
