// A window whose loops the edges cut short is still written out in full inside the image.
// occurs: 1 for \(int x = 1; x < width - 1; x\+\+\) \{((?!for \().|\n)*?(sum_local \+=((?!for \().|\n)*?){9}
// optimized
#include "case.h"

// begin
static void convolve(int height, int width, const float *in, const float *taps, float *out) {
#pragma weave unroll(dy) unroll(dx) vectorize(x)
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          if (y + dy < 0 || y + dy >= height || x + dx < 0 || x + dx >= width) continue;
          sum += in[(y + dy) * width + x + dx] * taps[(dy + 1) * 3 + dx + 1];
        }
      out[y * width + x] = sum;
    }
}
// end

int main(void) {
  static float in[4 * 40], taps[9], out[4 * 40];
  fill(in, 4 * 40), fill(taps, 9);
  for (int height = 0; height <= 4; height++)
    for (int width = 0; width <= 40; width++) convolve(height, width, in, taps, out), show(out, sizeof out);
}
