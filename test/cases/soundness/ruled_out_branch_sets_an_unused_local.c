// The output adds no warning (-Wunused-but-set-variable) for a local that only a ruled-out branch sets.
#include "case.h"

static void chain(int n, int verbose, const float *restrict a, float *restrict b) {
#pragma weave parallel(i)
  {
    int m = n;
    for (int i = 0; i < n; i++) {
      b[i] = a[i] + 1;
      if (verbose) {
        puts("short run");
        m = 5;
      }
    }
    for (int i = 0; i < m; i++) b[i] *= 2;
  }
}

int main(void) {
  static float a[20], b[20];
  chain(20, 0, a, b);
  show(b, sizeof b);
}
