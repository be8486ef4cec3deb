// C += A B, scheduled as a BLAS does it. Each sum over k keeps its order, so the bits do not change.
//
//   parallel for each panel of 192 columns, for each block of 256 values of k
//     pack the 256 x 192 block of b, in the order in which it is read
//     for each 6 x Columns tile of c
//       load the tile into registers
//       for k: six rows written out, vector for the columns: tile += a * packed b
//       store the tile
#include "harness.h"

// Six rows of this many fill three quarters of the vector registers.
#ifdef __AVX512F__
constexpr int Columns = 64;
#else
constexpr int Columns = 16;
#endif

void sgemm(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma split(j, 192) as(jc, j) split(k, 256) as(kc, k) split(i, 6) split(j, Columns)
#pragma weave reorder(jc, kc, io, jo, k, ii, ji) parallel(jc) cache(b, kc) cache(c, jo) unroll(ii) vectorize(ji)
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 1536), n = size_argument(argc, argv, 2, 1536),
      depth = size_argument(argc, argv, 3, 1536);
  float *a = signed_floats(m * depth), *b = signed_floats(depth * n), *c = signed_floats(m * n);
  result(c, sizeof(float) * m * n);
  while (timing()) sgemm(m, n, depth, a, b, c);
}
