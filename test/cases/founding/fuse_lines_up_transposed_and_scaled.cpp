// Stages line up by data flow when one walks the other way round, backwards, or at half the pace.
// trace: (AB){12}(CD){5}(EEF){4}
#include "case.h"

void transposed(int h, int w, const float *in, float *out) {
  std::vector<float> t(h * w);
#pragma fuse
  {
    for (int x = 0; x < w; x++)
      for (int y = 0; y < h; y++) t[y * w + x] = probe('A', in[y * w + x]);
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[y * w + x] = probe('B', t[y * w + x] + 1);
  }
}

void backwards(int n, const float *in, float *out) {
  std::vector<float> t(n);
#pragma fuse
  {
    for (int i = 0; i < n; i++) t[i] = probe('C', in[i]);
    for (int i = 0; i < n; i++) out[i] += probe('D', t[n - 1 - i]);
  }
}

void halved(int n, const float *in, float *out) {
  std::vector<float> t(2 * n);
#pragma fuse
  {
    for (int i = 0; i < 2 * n; i++) t[i] = probe('E', in[i] * 3);
    for (int i = 0; i < n; i++) out[i] += probe('F', t[2 * i] - t[2 * i + 1]);
  }
}

int main() {
  auto in = floats(12), out = floats(12);
  transposed(3, 4, in.data(), out.data());
  backwards(5, in.data(), out.data());
  halved(4, in.data(), out.data());
  show(out);
}
