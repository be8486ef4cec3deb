// The GELU activation. Without `approximate`, each lane would call tanhf by itself.
//
//   parallel for each 4096 elements
//     vector for i: out[i] = gelu(in[i]), with one call of glibc's vector tanhf for all lanes
#include "harness.h"

#include <cmath>

void gelu(int n, const float *in, float *out) {
#pragma weave split(i, 4096) parallel(io) vectorize(ii) approximate(tanhf)
  for (int i = 0; i < n; i++) {
    const float x = in[i];
    out[i] = 0.5f * x * (1 + std::tanh(0.79788456f * (x + 0.044715f * x * x * x)));
  }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 1000000);
  float *in = signed_floats(n), *out = signed_floats(n);
  for (int i = 0; i < n; i++) in[i] *= 8;
  result(out, sizeof(float) * n);
  while (timing()) gelu(n, in, out);
}
