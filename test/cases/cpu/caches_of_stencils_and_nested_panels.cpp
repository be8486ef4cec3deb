// A stencil's box is cached for each tile; a panel is cached again inside its own copy, and shared by threads.
// occurs: 3+ _cache\w*\[
#include "case.h"

// begin
void cross(int h, int w, const float *in, float *out) {
#pragma weave tile(y, x, 4, 8) cache(in, xo) cache(out, xo)
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) out[y * w + x] = in[(y - 1) * w + x] + in[y * w + x + 1] - in[(y + 1) * w + x - 1];
}

void product(int n, const float *a, const float *b, float *c) {
#pragma split(k, 5) split(j, 4) reorder(ko, i, jo, ki, ji) parallel(i) cache(b, ko) cache(b, jo) cache(a, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
// end

int main() {
  for (int n : {0, 1, 3, 14}) {
    auto a = floats(n * n), b = floats(n * n), c = floats(n * n);
    cross(n, n, a.data(), c.data());
    product(n, a.data(), b.data(), c.data());
    show(c);
  }
}
