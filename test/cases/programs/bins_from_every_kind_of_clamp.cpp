// Each row has its own bins, however the number that picks one is clamped and rounded.
#include "case.h"
#include <algorithm>
#include <cmath>

static float limit(float v, float low, float high) {
  if (v < low) return low;
  if (v > high) return high;
  return v;
}

void count(int h, int w, const float *in, const unsigned char *bytes, float *bins) {
#pragma weave reverse(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float v = 3 * in[y * w + x];
      bins[y * 8 + int(limit(v, 0, 1) * 7.5f)] += 0.1f;
      bins[y * 8 + int(std::floor(std::fmin(std::fmax(v, -1.f), 1.f) * 3 + 4))] += 0.2f;
      bins[y * 8 + lrintf(v < 0 ? 0 : v > 7 ? 7 : v)] += 0.3f;
      bins[y * 8 + int(bytes[x] / 255.0 * 7)] += 0.4f;
      if (v > -1 && v < 1) bins[y * 8 + int((1 - v) * 3)] += 0.5f;
      if (v < 0) v = 0;
      if (v >= 1) v = 0.99f;
      bins[y * 8 + int(v * 7)] += 0.6f;
    }
}

void count_in(int h, int w, int n, const float *in, float *bins) {
#pragma weave reverse(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      bins[y * n + int(std::clamp(in[y * w + x], 0.f, 1.f) * (n - 1) + 0.5f)] += 0.7f;
      bins[y * n + int(std::max(0.f, std::min(9 * in[y * w + x], n - 1.0f)))] += 0.8f;
    }
}

int main() {
  auto in = floats(6 * 21), bins = floats(6 * 8);
  unsigned char bytes[21] = {255, 0, 17, 254, 128};
  count(6, 21, in.data(), bytes, bins.data());
  for (int n : {1, 2, 8}) count_in(6, 21, n, in.data(), bins.data());
  show(bins);
}
