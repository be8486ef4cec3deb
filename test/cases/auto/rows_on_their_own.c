// A single row keeps neither its remainders nor a loop over a few taps, and a solve by columns gets rows of sums.
// optimized
// occurs: 3+ omp parallel
// occurs: 1+ i_edge
// occurs: 1+ rest_cache
// occurs: 0 rest_tile\[ji
#include "case.h"

// begin
static void ring(int n, const float *a, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = a[(i + 1) % n] - a[(i + n - 1) % n];
}

static void filter(int n, const float *a, const float *taps, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < 9; k++) sum += a[i + k] * taps[k];
    c[i] = sum;
  }
}

static void solve(int n, const float *a, float *b) {
#pragma weave auto
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      float rest = b[i * n + j];
      for (int k = 0; k < i; k++) rest -= a[i * n + k] * b[k * n + j];
      b[i * n + j] = rest / (a[i * n + i] + (float)n);
    }
}
// end

int main(void) {
  static float a[50000], c[50000];
  fill(a, 50000), fill(c, 50000);
  const int sizes[] = {0, 1, 2, 37, 210};
  for (int each = 0; each < 5; each++) {
    solve(sizes[each], a, c);
    show(c, sizeof c);
    ring(sizes[each], a, c);
    show(c, sizeof c);
    filter(sizes[each], a, a + 300, c);
    show(c, sizeof c);
  }
}
