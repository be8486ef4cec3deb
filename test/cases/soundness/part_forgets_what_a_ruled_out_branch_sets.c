// Where `verbose` sends the call to the original loops, the second nest sees the `m` that the first has left.
// fallback
#include "case.h"

static void chain(int n, int verbose, const float *a, float *b, float *c) {
#pragma weave reverse(i) parallel(i)
  {
    int m = n;
    for (int i = 0; i < n; i++) {
      b[i] = a[i] + 1;
      if (verbose) puts("short run"), m = 5;
    }
    for (int i = 0; i < m; i++) c[i] = b[i] * 2;
  }
}

int main(void) {
  static float a[20], b[20], c[20];
  chain(20, 1, a, b, c);
  show(c, sizeof c);
}
