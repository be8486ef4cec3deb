// Batch normalization in training: the mean and variance of each feature, and then the scaled values.
#include "../harness.h"

#include <cmath>

void batch_norm(int batch, int features, const float *in, float *out) {
#pragma weave auto
  for (int f = 0; f < features; f++) {
    float mean = 0, variance = 0;
    for (int b = 0; b < batch; b++) mean += in[b * features + f];
    mean /= batch;
    for (int b = 0; b < batch; b++) variance += (in[b * features + f] - mean) * (in[b * features + f] - mean);
    const float scale = 1 / std::sqrt(variance / batch + 1e-5f);
    for (int b = 0; b < batch; b++) out[b * features + f] = (in[b * features + f] - mean) * scale;
  }
}

int main(int argc, char **argv) {
  int batch = size_argument(argc, argv, 1, 2000), features = size_argument(argc, argv, 2, 3000);
  float *in = random_floats(batch * features), *out = random_floats(batch * features);
  result(out, sizeof(float) * batch * features);
  while (timing()) batch_norm(batch, features, in, out);
}
