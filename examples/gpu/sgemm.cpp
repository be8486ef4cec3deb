// C += A B in blocks of 64 x 128. Panels of a and b go through shared memory, and each thread updates 16 x 4 elements.
// OpenACC keeps that tile in shared memory too, and then has room for split(k, 16) only.
#include "harness.h"

void sgemm(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma weave tile(i, j, 64, 128) as(ib, jb, i, j) split(i, 16) as(it, ii) split(j, 32) as(ji, jt) split(k, 32)
#pragma weave reorder(ib, jb, ko, it, jt, ki, ii, ji) gpu_blocks(ib, jb) gpu_threads(it, jt)
#pragma weave cache(c, jb) cache(a, ko) cache(b, ko) unroll(ii) unroll(ji)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 1536), n = size_argument(argc, argv, 2, 1536),
      depth = size_argument(argc, argv, 3, 1536);
  float *a = signed_floats(m * depth), *b = signed_floats(depth * n), *c = signed_floats(m * n);
  result(c, sizeof(float) * m * n);
  while (timing()) sgemm(m, n, depth, a, b, c);
}
