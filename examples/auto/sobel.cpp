// Edge strength: a separable smoothing, two gradients and their squared length.
#include "../harness.h"

#include <vector>

void sobel(int h, int w, const float *in, float *out) {
  const int pw = w + 4, gw = w + 2;
  std::vector<float> rows((h + 4) * gw), smooth((h + 2) * gw), gx(h * w), gy(h * w);
#pragma weave auto
  {
    for (int y = 0; y < h + 4; y++)
      for (int x = 0; x < gw; x++) rows[y * gw + x] = in[y * pw + x] + 2 * in[y * pw + x + 1] + in[y * pw + x + 2];
    for (int y = 0; y < h + 2; y++)
      for (int x = 0; x < gw; x++)
        smooth[y * gw + x] = rows[y * gw + x] + 2 * rows[(y + 1) * gw + x] + rows[(y + 2) * gw + x];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) gx[y * w + x] = smooth[(y + 1) * gw + x + 2] - smooth[(y + 1) * gw + x];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) gy[y * w + x] = smooth[(y + 2) * gw + x + 1] - smooth[y * gw + x + 1];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[y * w + x] = gx[y * w + x] * gx[y * w + x] + gy[y * w + x] * gy[y * w + x];
  }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 3000), w = size_argument(argc, argv, 2, 4000);
  float *in = random_floats((h + 4) * (w + 4)), *out = random_floats(h * w);
  result(out, sizeof(float) * h * w);
  while (timing()) sobel(h, w, in, out);
}
