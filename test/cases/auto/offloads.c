// Each function is one kernel: a product with shared and register tiles, a pipeline in blocks, and fused stages.
// occurs: 3 omp\s+target\s+teams
// occurs: 1 float\s+a_cache\[
// occurs: 1 float\s+sum_(ring|tile)\[parts\]\[16\]\[4\]
// occurs: 1 float\s+rows_(ring|tile)\[34\]\[33\]
// occurs: 0 malloc
#include "case.h"

enum { Most = 80 * 80 };

// begin
static void product(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma weave auto gpu
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[j * depth + k];
      c[i * n + j] = sum > 0 ? sum : 0;
    }
}

static void blur(int h, int w, const float *in, float *out) {
  float rows[Most], both[Most];
#pragma weave auto gpu
  {
    for (int y = 0; y < h + 2; y++)
      for (int x = 0; x < w; x++) rows[y * w + x] = in[y * (w + 2) + x] + in[y * (w + 2) + x + 2];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) both[y * w + x] = rows[y * w + x] + rows[(y + 2) * w + x];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[y * w + x] = both[y * w + x] / 4;
  }
}

static void two_steps(int n, const float *in, float *out) {
  float scaled[Most];
#pragma weave auto gpu
  {
    for (int i = 0; i < n; i++) scaled[i] = in[i] * 3;
    for (int i = 0; i < n; i++) out[i] += scaled[i];
  }
}
// end

int main(void) {
  static float a[Most], b[Most], c[Most];
  const int sizes[][3] = {{0, 2, 2}, {1, 1, 1}, {64, 64, 16}, {70, 77, 19}};
  for (int each = 0; each < 4; each++) {
    const int m = sizes[each][0], n = sizes[each][1];
    fill(a, Most), fill(b, Most), fill(c, Most);
    product(m, n, sizes[each][2], a, b, c);
    blur(m, n, c, a);
    two_steps(m * n, a, b);
    show(a, sizeof a), show(b, sizeof b), show(c, sizeof c);
  }
}
