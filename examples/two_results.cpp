// One stage has two results, and its consumer reads both. The stage moves as a whole and runs once an element.
//
//   parallel for each tile of 256 elements
//     vector for i: length = ..., cosine[i] = ..., sine[i] = ...
//     vector for i: out[first + i] = cosine[i] * cosine[i] - sine[i] * sine[i]
#include "harness.h"

#include <cmath>
#include <vector>

void two_results(int n, const float *x, const float *y, float *out) {
  std::vector<float> cosine(n), sine(n);

#pragma compute_at(out.io) vectorize(i)
  for (int i = 0; i < n; i++) {
    float inverse = 1 / std::sqrt(x[i] * x[i] + y[i] * y[i]);
    cosine[i] = x[i] * inverse;
    sine[i] = y[i] * inverse;
  }

#pragma split(i, 256) parallel(io) vectorize(ii) stream(out, 1 << 24)
  for (int i = 0; i < n; i++) out[i] = cosine[i] * cosine[i] - sine[i] * sine[i];
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 16000000);
  float *x = random_floats(n), *y = random_floats(n), *out = random_floats(n);
  result(out, sizeof(float) * n);
  while (timing()) two_results(n, x, y, out);
}
