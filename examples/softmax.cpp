// The softmax of each row.
//
//   parallel for each row
//     vector for j: the greatest element, in partial results
//     vector for j: out[j] = exp(in[j] - greatest), by glibc's vector expf, and their sum, in partial results
//     vector for j: out[j] *= 1 / sum
#include "harness.h"

#include <algorithm>
#include <cmath>

void softmax(int m, int n, const float *in, float *out) {
#pragma weave parallel(i) vectorize(j) reassociate(greatest, sum) approximate(expf)
  for (int i = 0; i < m; i++) {
    float greatest = -INFINITY, sum = 0;
    for (int j = 0; j < n; j++) greatest = std::max(greatest, in[i * n + j]);
    for (int j = 0; j < n; j++) {
      out[i * n + j] = std::exp(in[i * n + j] - greatest);
      sum += out[i * n + j];
    }
    const float scale = 1 / sum;
    for (int j = 0; j < n; j++) out[i * n + j] *= scale;
  }
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 1024), n = size_argument(argc, argv, 2, 1024);
  float *in = signed_floats(m * n), *out = signed_floats(m * n);
  for (int i = 0; i < m * n; i++) in[i] *= 8;
  result(out, sizeof(float) * m * n);
  while (timing()) softmax(m, n, in, out);
}
