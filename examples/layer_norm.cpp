// Gives each row a mean of 0 and a variance of 1, and then a weight and a bias for each column.
//
//   parallel for each row
//     vector for j: the sum, in partial results
//     vector for j: the sum of squared deviations, in partial results
//     vector for j: the result
#include "harness.h"

#include <cmath>

void layer_norm(int m, int n, const float *in, const float *weight, const float *bias, float *out) {
#pragma weave parallel(i) vectorize(j) reassociate(sum, squares)
  for (int i = 0; i < m; i++) {
    float sum = 0, squares = 0;
    for (int j = 0; j < n; j++) sum += in[i * n + j];
    const float mean = sum / static_cast<float>(n);
    for (int j = 0; j < n; j++) squares += (in[i * n + j] - mean) * (in[i * n + j] - mean);
    const float scale = 1 / std::sqrt(squares / static_cast<float>(n) + 1e-5f);
    for (int j = 0; j < n; j++) out[i * n + j] = (in[i * n + j] - mean) * scale * weight[j] + bias[j];
  }
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 1024), n = size_argument(argc, argv, 2, 1024);
  float *in = random_floats(m * n), *weight = random_floats(n), *bias = signed_floats(n), *out = random_floats(m * n);
  result(out, sizeof(float) * m * n);
  while (timing()) layer_norm(m, n, in, weight, bias, out);
}
