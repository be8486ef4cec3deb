// A consumer joins a matrix product that its author has tiled. The tiling stays, and bias and ReLU run on each tile
// as soon as it is final, while it is still in the cache.
//
//   parallel for i0, for j0
//     for i, for k, vector for j: c[i][j] += a[i][k] * b[k][j]
//     for i, vector for j: c[i][j] = max(c[i][j] + bias[j], 0)
#include "harness.h"

#include <algorithm>

constexpr int Rows = 8, Columns = 512;

void tiled_relu(int m, int n, int depth, const float *a, const float *b, const float *bias, float *c) {
#pragma weave stage(product) parallel(i0) vectorize(j)
  for (int i0 = 0; i0 < m; i0 += Rows)
    for (int j0 = 0; j0 < n; j0 += Columns)
      for (int i = i0; i < std::min(i0 + Rows, m); i++)
        for (int k = 0; k < depth; k++)
          for (int j = j0; j < std::min(j0 + Columns, n); j++) c[i * n + j] += a[i * depth + k] * b[k * n + j];

#pragma compute_at(product.j0) vectorize(j)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = std::max(c[i * n + j] + bias[j], 0.0f);
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4096), n = size_argument(argc, argv, 2, 4096),
      depth = size_argument(argc, argv, 3, 16);
  float *a = signed_floats(m * depth), *b = signed_floats(depth * n), *bias = signed_floats(n),
        *c = signed_floats(m * n);
  result(c, sizeof(float) * m * n);
  while (timing()) tiled_relu(m, n, depth, a, b, bias, c);
}
