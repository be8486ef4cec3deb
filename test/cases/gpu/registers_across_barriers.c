// A block's tile of c is 64 KiB, too much for shared memory, but each thread has its own part. So has a sum in a scalar.
// occurs: 2 omp\s+target\s+teams
// occurs: 1+ float\s+c_cache\[parts\]\[8\]\[8\]
// occurs: 1+ float\s+sum_(ring|tile)\[parts\]\s
// occurs: 0 OVER_THREADS
#include "case.h"

// begin
static void large_tile(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma weave tile(i, j, 128, 128) as(ib, jb, i, j) tile(i, j, 8, 8) as(it, jt, ii, ji) split(k, 8)
#pragma weave reorder(ib, jb, ko, it, jt, ki, ii, ji) gpu_blocks(ib, jb) gpu_threads(it, jt)
#pragma weave cache(c, jb) cache(a, ko) cache(b, ko)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
}

static void one_sum_each(int m, int n, const float *a, const float *x, float *y) {
#pragma weave split(i, 32) split(j, 16) reorder(io, jo, ii, ji) gpu_blocks(io) gpu_threads(ii) cache(x, jo)
  for (int i = 0; i < m; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}
// end

int main(void) {
  enum { Most = 140 * 140 };
  static float a[Most], b[Most], c[Most];
  const int sizes[][3] = {{0, 3, 3}, {1, 1, 1}, {128, 128, 8}, {70, 131, 19}};
  for (int each = 0; each < 4; each++) {
    fill(a, Most), fill(b, Most), fill(c, Most);
    large_tile(sizes[each][0], sizes[each][1], sizes[each][2], a, b, c);
    one_sum_each(sizes[each][0], sizes[each][1], c, b, a);
    show(a, sizeof a), show(c, sizeof c);
  }
}
