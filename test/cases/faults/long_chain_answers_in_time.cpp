// A chain of eight cross-shaped stencils, whose exact needs are too intricate, is still rewritten in time.
// occurs: 0 vector
#include "case.h"

// begin
void chain(int h, int w, const float *in, float *out) {
  const int p = w + 16;
  std::vector<float> t0((h + 16) * p);
  std::vector<float> t1((h + 16) * p);
  std::vector<float> t2((h + 16) * p);
  std::vector<float> t3((h + 16) * p);
  std::vector<float> t4((h + 16) * p);
  std::vector<float> t5((h + 16) * p);
  std::vector<float> t6((h + 16) * p);
  for (int y = 1; y < h + 15; y++)
    for (int x = 1; x < w + 15; x++)
      t0[y * p + x] = in[y * p + x - 1] + in[y * p + x + 1] - in[(y - 1) * p + x] * 0.5f + in[(y + 1) * p + x];
  for (int y = 2; y < h + 14; y++)
    for (int x = 2; x < w + 14; x++)
      t1[y * p + x] = t0[y * p + x - 1] + t0[y * p + x + 1] - t0[(y - 1) * p + x] * 0.5f + t0[(y + 1) * p + x];
  for (int y = 3; y < h + 13; y++)
    for (int x = 3; x < w + 13; x++)
      t2[y * p + x] = t1[y * p + x - 1] + t1[y * p + x + 1] - t1[(y - 1) * p + x] * 0.5f + t1[(y + 1) * p + x];
  for (int y = 4; y < h + 12; y++)
    for (int x = 4; x < w + 12; x++)
      t3[y * p + x] = t2[y * p + x - 1] + t2[y * p + x + 1] - t2[(y - 1) * p + x] * 0.5f + t2[(y + 1) * p + x];
  for (int y = 5; y < h + 11; y++)
    for (int x = 5; x < w + 11; x++)
      t4[y * p + x] = t3[y * p + x - 1] + t3[y * p + x + 1] - t3[(y - 1) * p + x] * 0.5f + t3[(y + 1) * p + x];
  for (int y = 6; y < h + 10; y++)
    for (int x = 6; x < w + 10; x++)
      t5[y * p + x] = t4[y * p + x - 1] + t4[y * p + x + 1] - t4[(y - 1) * p + x] * 0.5f + t4[(y + 1) * p + x];
  for (int y = 7; y < h + 9; y++)
    for (int x = 7; x < w + 9; x++)
      t6[y * p + x] = t5[y * p + x - 1] + t5[y * p + x + 1] - t5[(y - 1) * p + x] * 0.5f + t5[(y + 1) * p + x];
#pragma split(y, 4) parallel(yo) compute_at(yi) vectorize(x)
  for (int y = 8; y < h + 8; y++)
    for (int x = 8; x < w + 8; x++)
      out[y * p + x] = t6[y * p + x - 1] + t6[y * p + x + 1] - t6[(y - 1) * p + x] * 0.5f + t6[(y + 1) * p + x];
}
// end

int main() {
  for (int h : {0, 1, 11})
    for (int w : {0, 1, 7}) {
      auto in = floats((h + 16) * (w + 16)), out = floats(in.size());
      chain(h, w, in.data(), out.data());
      show(out);
    }
}
