// Each iteration fills a vector of its own, whose size then bounds a store.
// occurs: 2 omp parallel
#include "case.h"

#include <algorithm>

// begin
static void median(int h, int w, const float *in, float *out) {
#pragma weave parallel(y)
  for (int y = 1; y < h - 1; y++)
    for (int x = 0; x < w; x++) {
      std::vector<float> window;
      for (int d = -1; d < 2; d++) window.push_back(in[(y + d) * w + x]);
      std::sort(window.begin(), window.end());
      out[y * w + x] = window[1];
    }
}

static void compact(int h, const float (*in)[20], float (*out)[24]) {
#pragma weave reverse(y) parallel(y)
  for (int y = 0; y < h; y++) {
    std::vector<float> kept(2, 1.f);
    for (int x = 0; x < 20; x++)
      if (in[y][x] > 0) kept.push_back(in[y][x]);
    for (size_t k = 0; k < kept.size(); k++) out[y][k] = kept[k];
  }
}
// end

int main() {
  static float in[30][20], out[30][24];
  fill(&in[0][0], 600);
  median(30, 20, &in[0][0], &out[0][0]), show(out, sizeof out);
  compact(30, in, out), show(out, sizeof out);
}
