// A matrix of bytes times a vector of bytes. Each group of 32 has a scale, as in a quantized language model.
//
//   parallel for each row
//     for each group: a dot product on lanes, which is exact; sum += dot * scales, in the original's order
#include "harness.h"

#include <cstdint>

constexpr int Group = 32;

void quantized_product(int m, int groups, const int8_t *w, const float *w_scale, const int8_t *x, const float *x_scale,
                       float *out) {
#pragma weave parallel(i) vectorize(k)
  for (int i = 0; i < m; i++) {
    float sum = 0;
    for (int g = 0; g < groups; g++) {
      int dot = 0;
      for (int k = 0; k < Group; k++) dot += w[(i * groups + g) * Group + k] * x[g * Group + k];
      sum += static_cast<float>(dot) * (w_scale[i * groups + g] * x_scale[g]);
    }
    out[i] = sum;
  }
}

/// From -127 to 127.
static int8_t *random_weights(int count) {
  int8_t *values = static_cast<int8_t *>(allocate(count));
  for (int i = 0; i < count; i++) values[i] = static_cast<int8_t>((scramble(count + i) >> 8) % 255 - 127);
  return values;
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4096), groups = size_argument(argc, argv, 2, 128);
  int8_t *w = random_weights(m * groups * Group), *x = random_weights(groups * Group);
  float *w_scale = random_floats(m * groups), *x_scale = random_floats(groups), *out = random_floats(m);
  result(out, sizeof(float) * m);
  while (timing()) quantized_product(m, groups, w, w_scale, x, x_scale, out);
}
