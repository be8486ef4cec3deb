// A matrix product, bias and ReLU as one kernel. Each thread finishes eight elements of a column in registers.
#include "harness.h"

#include <algorithm>

void tiled_relu(int m, int n, int depth, const float *a, const float *b, const float *bias, float *c) {
#pragma weave stage(product) split(i, 8) reorder(io, j, k, ii) unroll(ii) cache(c, j) gpu(io, j)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * b[k * n + j];

#pragma compute_at(product.j)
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
