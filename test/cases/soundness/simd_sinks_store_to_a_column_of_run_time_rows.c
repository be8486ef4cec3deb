// One array, no aliasing, rows of run-time length: GCC sinks the store to a[i * m] below the load of column k.
#include <stdio.h>
__attribute__((noinline)) void pick(int n, int m, int k, float *a, float *out) {
#pragma weave assume(k >= 0 && k < 2 && m >= 2) vectorize(i)
  for (int i = 0; i < n; i++) {
    a[i * m] = i;
    out[i] = a[i * m + k];
    a[i * m + 1] = 3;
  }
}
int main(void) {
  static float a[64 * 9], out[64];
  volatile int m = 9, k = 0;
  pick(64, m, k, a, out);
  for (int i = 0; i < 16; i++) printf("%g ", out[i]);
}
