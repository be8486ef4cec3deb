// Roots and guarded arithmetic get written lanes, also in the user's own `omp simd` loop and around a work array.
// optimized
// occurs: 3+ loopweave_sqrt_f
#include "case.h"

#include <math.h>

// begin
static void speed(int h, int w, const float *restrict energy, float *restrict out) {
#pragma weave auto
#pragma omp parallel for
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = sqrtf(energy[y * w + x] * energy[y * w + x] + 1) / 3;
}

static void shock(int h, int w, const float *restrict in, float *restrict out) {
  float slope, size;
#pragma weave auto
#pragma omp parallel for private(slope, size)
  for (int y = 0; y < h; y++) {
#pragma omp simd private(slope, size)
    for (int x = 0; x < w - 1; x++) {
      slope = (in[y * w + x + 1] - in[y * w + x]) / 7;
      if (slope > 0) {
        out[y * w + x] = 0;
      } else {
        size = sqrtf(slope * slope + 2);
        out[y * w + x] = size / (1 - slope);
      }
    }
  }
}

static void fluxes(int h, int w, const float *restrict in, float *restrict out) {
  float near[4];
#pragma weave auto
#pragma omp parallel for private(near)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w - 3; x++) {
      for (int s = 0; s < 4; s++) near[s] = in[y * w + x + s] / 5;
      out[y * w + x] = sqrtf(near[0] * near[0] + near[3] * near[3]) / (near[1] * near[1] + 1) + near[2];
    }
}
// end

int main(void) {
  enum { H = 70, W = 131 };
  static float in[H * W], out[H * W];
  fill(in, H * W);
  speed(H, W, in, out), show(out, sizeof out);
  shock(H, W, in, out), show(out, sizeof out);
  fluxes(H, W, in, out), show(out, sizeof out);
}
