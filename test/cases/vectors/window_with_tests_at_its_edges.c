// Away from the edges of an image, the tests that pad it go, and its loads need no masks.
// occurs: 16+ \*\(const f32x\d+ \*\)\(in_start
// optimized
#include "case.h"

static float padded(const float *image, int height, int width, int y, int x) {
  if (y < 0 || y >= height) return 0;
  return x < 0 || x >= width ? 0 : image[y * width + x];
}

// begin
static void least_of_three(int height, int width, const float *in, float *out) {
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

static void through_a_helper(int height, int width, const float *in, float *out) {
#pragma weave vectorize(x)
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      out[y * width + x] = padded(in, height, width, y - 1, x) + padded(in, height, width, y + 1, x + 1) -
                           padded(in, height, width, y, x - 2);
}

static void with_a_frame(int height, int width, const float *in, float *out) {
#pragma weave vectorize(x)
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        out[y * width + x] = 0;
      else
        out[y * width + x] = in[y * width + x - 1] + in[(y + 1) * width + x + 1];
}

static void neighbours(int height, int width, const float *in, float *out) {
#pragma weave unroll(j) unroll(i) vectorize(x)
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float sum = 0;
      for (int j = y - 1; j <= y + 1; j++)
        for (int i = x - 1; i <= x + 1; i++)
          if ((i != x || j != y) && j >= 0 && j < height && i >= 0 && i < width) sum += in[j * width + i];
      out[y * width + x] = sum;
    }
}
// end

int main(void) {
  void (*const kernels[])(int, int, const float *, float *) = {least_of_three, through_a_helper, with_a_frame, neighbours};
  static float in[4 * 40], out[4 * 40];
  fill(in, 4 * 40);
  for (int kernel = 0; kernel < 4; kernel++)
    for (int height = 0; height <= 4; height++)
      for (int width = 0; width <= 40; width += width < 8 ? 1 : 8)
        kernels[kernel](height, width, in, out), show(out, sizeof out);
}
