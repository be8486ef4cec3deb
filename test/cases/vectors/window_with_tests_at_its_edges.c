// Between the edges of a row, the tests of a zero-padded window go, and its loads need no masks.
// occurs: 3+ \*\(const f32x\d+ \*\)\(in_start
// occurs: 0 load_if
// optimized
#include "case.h"

// begin
static void cheapest(int height, int width, const float *in, float *out) {
#pragma weave unroll(dx) vectorize(x)
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float least = 100;
      for (int dx = -1; dx <= 1; dx++) {
        int at = x + dx;
        float value = 0 <= at && at < width ? in[y * width + at] : 7;
        if (value < least) least = value;
      }
      out[y * width + x] = least;
    }
}
// end

int main(void) {
  static float in[3 * 40], out[3 * 40];
  fill(in, 3 * 40);
  for (int width = 0; width <= 40; width++) cheapest(3, width, in, out), show(out, sizeof out);
}
