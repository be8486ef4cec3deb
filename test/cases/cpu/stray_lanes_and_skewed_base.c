// A ring's row of a cross-shaped stencil has ends that run apart from its middle, and a skewed loop names its base.
// occurs: 1+ \w+_base\s*=
// occurs: 2+ omp\s+simd
// occurs: 1+ const\s+int\s+x\s*=
#include "case.h"

#include <stdlib.h>

// begin
static void opening(int h, int w, const float *in, float *out) {
  float *tmp = malloc(sizeof *tmp * h * w);
#pragma weave compute_at(out.y) vectorize(x)
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) tmp[y * w + x] = in[y * w + x - 1] + in[y * w + x + 1] + in[(y - 1) * w + x];
#pragma weave vectorize(x)
  for (int y = 2; y < h - 2; y++)
    for (int x = 2; x < w - 2; x++)
      out[y * w + x] = tmp[y * w + x - 1] + tmp[y * w + x + 1] + tmp[(y - 1) * w + x] + tmp[(y + 1) * w + x];
  free(tmp);
}

static void steps(int count, int n, float *a) {
#pragma weave skew(t, i) split(i, 16) reorder(io, t, ii) vectorize(ii)
  for (int t = 0; t < count; t++)
    for (int i = 1; i < n - 1; i++) a[(t + 1) * n + i] = a[t * n + i - 1] + a[t * n + i + 1];
}
// end

int main(void) {
  static float in[9 * 41], out[9 * 41];
  for (int w = 4; w <= 41; w += w < 7 ? 1 : 34) {
    fill(in, 9 * 41);
    opening(9, w, in, out);
    steps(8, w, in);
    show(in, sizeof in);
    show(out, sizeof out);
  }
}
