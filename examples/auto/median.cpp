// The median of medians over 3 x 3 pixels: first down the columns, then along the rows.
#include "../harness.h"

#include <algorithm>
#include <vector>

static float middle(float a, float b, float c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); }

void median(int h, int w, const float *in, float *out) {
  std::vector<float> columns(h * (w + 2));
#pragma weave auto
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w + 2; x++)
        columns[y * (w + 2) + x] = middle(in[y * (w + 2) + x], in[(y + 1) * (w + 2) + x], in[(y + 2) * (w + 2) + x]);
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        out[y * w + x] = middle(columns[y * (w + 2) + x], columns[y * (w + 2) + x + 1], columns[y * (w + 2) + x + 2]);
  }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 3000), w = size_argument(argc, argv, 2, 4000);
  float *in = random_floats((h + 2) * (w + 2)), *out = random_floats(h * w);
  result(out, sizeof(float) * h * w);
  while (timing()) median(h, w, in, out);
}
