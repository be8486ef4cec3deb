// One array and no aliasing: under `omp simd` the store to a[2 * i] moves below the load of a run-time channel.
// optimized
#include <stdio.h>
__attribute__((noinline)) void pick(int n, int channel, float *a, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    a[2 * i] = i;
    out[i] = a[2 * i + (channel & 1)];
    a[2 * i + 1] = 3;
  }
}
int main(void) {
  static float a[128], out[64];
  volatile int channel = 0;
  pick(64, channel, a, out);
  for (int i = 0; i < 64; i++) printf("%g ", out[i]);
}
