// Each row has its own bins. A macro spells its argument three times, and <math.h> bounds its results.
#include "case.h"
#include <math.h>

#define CLAMP(v, low, high) ((v) < (low) ? (low) : (v) > (high) ? (high) : (v))

void count(int h, int w, const float *in, float *bins) {
#pragma weave reverse(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      bins[y * 8 + (int)(CLAMP(in[y * w + x] * 3, 0.f, 1.f) * 7)] += 0.1f;
      bins[y * 8 + (int)(sqrtf(fminf(fabsf(in[y * w + x] * 2), 1)) * 7)] += 0.2f;
      bins[y * 8 + (int)((sinf(in[y * w + x] * 9) + 1) * 3.5f)] += 0.3f;
      bins[y * 8 + (int)(atan2f(in[y * w + x], in[x]) + 4)] += 0.4f;
      const float v = in[y * w + x] * 2;
      if (v >= 0 && v < 1) bins[y * 8 + (int)(v * 8)] += 0.5f;
    }
}

void count_bytes(unsigned h, unsigned w, const unsigned char *in, float *bins) {
#pragma weave reverse(y)
  for (unsigned y = 0; y < h; y++)
    for (unsigned x = 0; x < w; x++) bins[y * 8 + (in[x] >> 5)] += 0.6f;
}

void upsample(int n, int level, const float *coarse, float *fine) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) fine[i] += coarse[i >> level];
}

int main(void) {
  float in[6 * 21], bins[6 * 8];
  const unsigned char bytes[21] = {255, 0, 17, 254, 128};
  fill(in, 6 * 21), fill(bins, 6 * 8);
  in[3] = 0.5f, in[4] = nextafterf(0.5f, 0);
  count(6, 21, in, bins);
  count_bytes(6, 21, bytes, bins);
  for (int level = 0; level < 3; level++) upsample(6 * 8, level, in, bins);
  show(bins, sizeof bins);
}
