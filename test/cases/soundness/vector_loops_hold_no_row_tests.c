// A test that the vector loop does not change stands outside it: that of a stage with fewer rows, and of a jammed copy.
// occurs: 7+ omp\s+simd
// occurs: 0 omp\s+simd[^{]*\{(?:[^{}]|\{[^{}]*\})*if\s*\(
// optimized
#include "case.h"

// begin
void stages(int h, int w, const float *in, float *restrict a, float *restrict b, float *restrict c) {
#pragma weave fuse vectorize(x)
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) a[y * w + x] = in[y * w + x] * 2;
    for (int y = 1; y < h - 1; y++)
      for (int x = 0; x < w; x++) b[y * w + x] = a[y * w + x] + in[(y - 1) * w + x];
    for (int y = 2; y < h - 2; y++)
      for (int x = 0; x < w; x++) c[y * w + x] = b[y * w + x] + a[y * w + x];
  }
}

void column_sums(int h, int w, const float *in, float *restrict sums) {
#pragma weave unroll(y, 4) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) sums[x] += in[y * w + x];
}
// end

static float in[400], out[4][400];

int main(void) {
  fill(in, 400);
  for (int h = 0; h < 10; h++) {
    stages(h, 37, in, out[0], out[1], out[2]);
    column_sums(h, 37, in, out[3]);
    show(out, sizeof out);
  }
}
