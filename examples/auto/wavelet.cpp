// One level of a Haar transform: along the rows, then down the columns.
#include "../harness.h"

#include <vector>

void wavelet(int h, int w, const float *in, float *coarse, float *detail) {
  std::vector<float> rows(2 * h * w);
#pragma weave auto
  {
    for (int y = 0; y < 2 * h; y++)
      for (int x = 0; x < w; x++) rows[y * w + x] = 0.5f * (in[y * 2 * w + 2 * x] + in[y * 2 * w + 2 * x + 1]);
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        coarse[y * w + x] = 0.5f * (rows[2 * y * w + x] + rows[(2 * y + 1) * w + x]);
        detail[y * w + x] = 0.5f * (rows[2 * y * w + x] - rows[(2 * y + 1) * w + x]);
      }
  }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 1500), w = size_argument(argc, argv, 2, 2000);
  float *in = random_floats(4 * h * w), *coarse = random_floats(h * w), *detail = random_floats(h * w);
  result(coarse, sizeof(float) * h * w);
  result(detail, sizeof(float) * h * w);
  while (timing()) wavelet(h, w, in, coarse, detail);
}
