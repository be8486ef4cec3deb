// A 3 x 3 box blur as one kernel. Each block keeps 16 x 128 values of the first pass in shared memory.
#include "harness.h"

#include <vector>

void blur(int h, int w, const float *in, float *out) {
  std::vector<float> tmp((h + 2) * w);

#pragma compute_at(out.xo)
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++)
      tmp[y * w + x] = (in[y * (w + 2) + x] + in[y * (w + 2) + x + 1] + in[y * (w + 2) + x + 2]) * (1.0f / 3);

#pragma weave tile(y, x, 14, 128) gpu_blocks(yo, xo) gpu_threads(yi, xi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = (tmp[y * w + x] + tmp[(y + 1) * w + x] + tmp[(y + 2) * w + x]) * (1.0f / 3);
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 4096), w = size_argument(argc, argv, 2, 4096);
  float *in = random_floats((h + 2) * (w + 2)), *out = random_floats(h * w);
  result(out, sizeof(float) * h * w);
  while (timing()) blur(h, w, in, out);
}
