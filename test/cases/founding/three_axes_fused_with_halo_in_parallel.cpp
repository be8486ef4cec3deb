// Three run-time axes are fused and cut, and each parallel tile recomputes its own halo.
#include "case.h"

void shift(int d, int h, int w, const float *in, float *out) {
  std::vector<float> square(d * (h + 1) * (w + 1));
  for (int z = 0; z < d; z++)
    for (int y = 0; y <= h; y++)
      for (int x = 0; x <= w; x++) square[(z * (h + 1) + y) * (w + 1) + x] = in[(z * (h + 1) + y) * (w + 1) + x] * 3;
#pragma fuse split(7) parallel compute_at
  for (int z = 0; z < d; z++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        out[(z * h + y) * w + x] += square[(z * (h + 1) + y) * (w + 1) + x] + square[(z * (h + 1) + y + 1) * (w + 1) + x + 1];
}

int main() {
  for (int d : {0, 1, 3})
    for (int h : {0, 1, 4})
      for (int w : {0, 1, 2, 9}) {
        auto in = floats(d * (h + 1) * (w + 1)), out = floats(d * h * w);
        shift(d, h, w, in.data(), out.data());
        show(out);
      }
}
