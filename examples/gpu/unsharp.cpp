// An unsharp mask as one kernel. The images between input and output shrink to tiles in shared memory.
#include "harness.h"

#include <vector>

constexpr float K0 = 0.266f, K1 = 0.213f, K2 = 0.109f, K3 = 0.045f;

void unsharp(int h, int w, const float *in, float *out) {
  const int ph = h + 6, pw = w + 6;
  std::vector<float> gray(ph * pw), column(h * pw), blurred(h * w), ratio(h * w);

  for (int y = 0; y < ph; y++)
    for (int x = 0; x < pw; x++)
      gray[y * pw + x] = 0.299f * in[y * pw + x] + 0.587f * in[(ph + y) * pw + x] + 0.114f * in[(2 * ph + y) * pw + x];

  for (int y = 0; y < h; y++)
    for (int x = 0; x < pw; x++)
      column[y * pw + x] = K0 * gray[(y + 3) * pw + x] + K1 * (gray[(y + 2) * pw + x] + gray[(y + 4) * pw + x]) +
                           K2 * (gray[(y + 1) * pw + x] + gray[(y + 5) * pw + x]) +
                           K3 * (gray[y * pw + x] + gray[(y + 6) * pw + x]);

#pragma weave inline
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      blurred[y * w + x] = K0 * column[y * pw + x + 3] + K1 * (column[y * pw + x + 2] + column[y * pw + x + 4]) +
                           K2 * (column[y * pw + x + 1] + column[y * pw + x + 5]) +
                           K3 * (column[y * pw + x] + column[y * pw + x + 6]);

  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      ratio[y * w + x] = (2 * gray[(y + 3) * pw + x + 3] - blurred[y * w + x]) / gray[(y + 3) * pw + x + 3];

#pragma weave tile(y, x, 32, 32) reorder(yo, xo, yi, xi, c) compute_at(xo) gpu_blocks(yo, xo) gpu_threads(yi, xi)
  for (int c = 0; c < 3; c++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[(c * h + y) * w + x] = ratio[y * w + x] * in[(c * ph + y + 3) * pw + x + 3];
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 2048), w = size_argument(argc, argv, 2, 3072);
  float *in = random_floats(3 * (h + 6) * (w + 6)), *out = random_floats(3 * h * w);
  result(out, sizeof(float) * 3 * h * w);
  while (timing()) unsharp(h, w, in, out);
}
