// The bare line pulls two stencils into the tiles of a third, and computes each value once.
// count: A=143 B=99 C=63
#include "case.h"

void chain(int h, int w, const float *in, float *out) {
  std::vector<float> a((h + 4) * (w + 4));
  for (int y = 0; y < h + 4; y++)
    for (int x = 0; x < w + 4; x++) a[y * (w + 4) + x] = probe('A', in[y * (w + 4) + x] * 2);
  std::vector<float> b((h + 2) * (w + 2));
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w + 2; x++) {
      float sum = 0;
      for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++) sum += a[(y + v) * (w + 4) + x + u];
      b[y * (w + 2) + x] = probe('B', sum);
    }
#pragma fuse split(5) compute_at
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++) sum += b[(y + v) * (w + 2) + x + u];
      out[y * w + x] = probe('C', sum);
    }
}

int main() {
  auto in = floats(11 * 13), out = floats(7 * 9);
  chain(7, 9, in.data(), out.data());
  show(out);
}
