// Fused stages under parallel strips: the rows that two strips need are computed by both.
// count: P=260 C=200
#include "case.h"

void blur(int h, int w, const float *in, float *out) {
  std::vector<float> tmp((h + 2) * w);
#pragma fuse(tmp.y, out.y) split(y, 8) parallel(yo) vectorize(x)
  {
    for (int y = 0; y < h + 2; y++)
      for (int x = 0; x < w; x++) tmp[y * w + x] = probe('P', in[y * (w + 2) + x] + in[y * (w + 2) + x + 2]);
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[y * w + x] = probe('C', tmp[y * w + x] + tmp[(y + 1) * w + x] + tmp[(y + 2) * w + x]);
  }
}

int main() {
  auto in = floats(22 * 12), out = floats(20 * 10);
  blur(20, 10, in.data(), out.data());
  show(out);
}
