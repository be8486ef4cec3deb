// Each pixel's distance from the mean of its 5 x 5 neighbourhood, over that neighbourhood's variance.
#include "../harness.h"

#include <vector>

void local_contrast(int h, int w, const float *in, float *out) {
  const int pw = w + 4;
  std::vector<float> sums(h * pw), squares(h * pw);
#pragma weave auto
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < pw; x++)
        for (int d = 0; d < 5; d++) {
          sums[y * pw + x] += in[(y + d) * pw + x];
          squares[y * pw + x] += in[(y + d) * pw + x] * in[(y + d) * pw + x];
        }
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float mean = 0, power = 0;
        for (int d = 0; d < 5; d++) {
          mean += 0.04f * sums[y * pw + x + d];
          power += 0.04f * squares[y * pw + x + d];
        }
        out[y * w + x] = (in[(y + 2) * pw + x + 2] - mean) / (power - mean * mean + 0.1f);
      }
  }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 2500), w = size_argument(argc, argv, 2, 3200);
  float *in = random_floats((h + 4) * (w + 4)), *out = random_floats(h * w);
  result(out, sizeof(float) * h * w);
  while (timing()) local_contrast(h, w, in, out);
}
