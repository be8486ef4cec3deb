// A 3 x 3 convolution layer with the channels first.
#include "../harness.h"

void planar_convolution(int channels, int n, const float *in, const float *weights, float *out) {
#pragma weave auto
  for (int o = 0; o < channels; o++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        float sum = 0;
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              sum += in[(c * (n + 2) + y + dy) * (n + 2) + x + dx] * weights[((o * channels + c) * 3 + dy) * 3 + dx];
        out[(o * n + y) * n + x] = sum;
      }
}

int main(int argc, char **argv) {
  int channels = size_argument(argc, argv, 1, 32), n = size_argument(argc, argv, 2, 112);
  float *in = signed_floats(channels * (n + 2) * (n + 2)), *weights = signed_floats(channels * channels * 9);
  float *out = random_floats(channels * n * n);
  result(out, sizeof(float) * channels * n * n);
  while (timing()) planar_convolution(channels, n, in, weights, out);
}
