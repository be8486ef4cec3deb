// Rows that a filter of run-time radius reads live in a ring, which is never larger than the image, however far apart
// two rows that are read together lie.
// max-rss-mb: 60
#include "case.h"
#include <algorithm>

void smooth(int h, int w, int r, float seed, float *out) {
  std::vector<float> lit(h * w);
#pragma compute_at(out.y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) lit[y * w + x] = seed * (y % 13) + x;
  for (int y = 0; y < h; y++)
    for (int k = -r; k <= r; k++)
      for (int x = 0; x < w; x++) out[y] += lit[std::clamp(y + k, 0, h - 1) * w + x];
}

void echo(int h, int w, int delay, const float *in, float *out) {
  std::vector<float> lit(h * w);
#pragma compute_at(out.yi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) lit[y * w + x] = in[y * w + x] * in[y * w + x];
#pragma split(y, 4) parallel(yo)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = lit[y * w + x] - lit[std::clamp(y - delay, 0, h - 1) * w + x];
}

int main() {
  for (int h : {0, 1, 2, 5, 23})
    for (int r : {-1, 0, 1, 2, 11, 40}) {
      auto out = floats(h);
      smooth(h, 3, r, 0.5f, out.data());
      show(out);
    }
  for (int delay : {0, 1, 5, -3, 22, 23, 1000000000, -1000000000}) {
    auto in = floats(23 * 5), out = floats(23 * 5);
    echo(23, 5, delay, in.data(), out.data());
    show(out);
  }
  auto tall = floats(6000);
  smooth(6000, 4000, 1, 0.25f, tall.data());
  show(tall);
}
