// Two steps down a pyramid whose levels have unrelated heights. No strip starts again from row 0, and a short level
// is read past its end.
// trace: P{1,900}
#include "case.h"
#include <algorithm>

void shrink(int h0, int h1, int h2, int w, const float *in, float *out) {
  std::vector<float> fine(h0 * w), middle(h1 * w);
  for (int y = 0; y < h0; y++)
    for (int x = 0; x < w; x++) fine[y * w + x] = probe('P', 2 * in[y * w + x]);
  for (int y = 0; y < h1; y++)
    for (int x = 0; x < w; x++)
      middle[y * w + x] = fine[std::clamp(2 * y - 1, 0, h0 - 1) * w + x] + fine[std::clamp(2 * y, 0, h0 - 1) * w + x] +
                          fine[std::clamp(2 * y + 1, 0, h0 - 1) * w + x];
#pragma weave split(y, 4) parallel(yo) compute_at(yo)
  for (int y = 0; y < h2; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = middle[std::clamp(2 * y - 1, 0, h1 - 1) * w + x] + middle[std::clamp(2 * y, 0, h1 - 1) * w + x] +
                       middle[std::clamp(2 * y + 1, 0, h1 - 1) * w + x];
}

int main() {
  const int sizes[][3] = {{256, 128, 64}, {9, 20, 14}, {30, 3, 11}, {1, 1, 5}};
  for (const auto &[h0, h1, h2] : sizes) {
    auto in = floats(h0 * 2), out = floats(h2 * 2);
    shrink(h0, h1, h2, 2, in.data(), out.data());
    show(out);
  }
}
