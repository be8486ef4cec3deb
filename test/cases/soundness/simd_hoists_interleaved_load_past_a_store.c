// One array, affine subscripts: under `omp simd` the load of a[2 * i + 1] moves above the store to a run-time channel.
// optimized
#include <stdio.h>
__attribute__((noinline)) void mute(int n, int k, float *a, float *out) {
#pragma weave assume(k >= 0 && k < 2) vectorize(i)
  for (int i = 0; i < n; i++) {
    float left = a[2 * i];
    a[2 * i + k] = 5;
    out[i] = left + a[2 * i + 1];
  }
}
int main(void) {
  static float a[128], out[64];
  volatile int k = 1;
  for (int i = 0; i < 128; i++) a[i] = i;
  mute(64, k, a, out);
  for (int i = 0; i < 64; i++) printf("%g ", out[i]);
}
