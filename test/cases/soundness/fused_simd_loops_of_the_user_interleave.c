// Each of the user's `omp simd` loops is right alone. Fused, they keep a bare `omp simd`, and the first store sinks.
// optimized
#include <stdio.h>
__attribute__((noinline)) void pick(int channel, float *a, float *out) {
#pragma weave fuse
  {
#pragma omp simd
    for (int i = 0; i < 128; i++) a[2 * i] = i;
#pragma omp simd
    for (int i = 0; i < 128; i++) out[i] = a[2 * i + (channel & 1)];
#pragma omp simd
    for (int i = 0; i < 128; i++) a[2 * i + 1] = 3;
  }
}
int main(void) {
  static float a[256], out[128];
  volatile int channel = 0;
  pick(channel, a, out);
  for (int i = 0; i < 16; i++) printf("%g ", out[i]);
}
