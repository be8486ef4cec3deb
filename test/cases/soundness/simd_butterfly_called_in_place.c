// The guard admits in == out. Under `omp simd` GCC then loads in[2 * i] once, though the first statement overwrites it.
#include <stdio.h>
__attribute__((noinline)) void butterfly(int n, const float *in, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    out[2 * i] = in[2 * i] + in[2 * i + 1];
    out[2 * i + 1] = in[2 * i] - in[2 * i + 1];
  }
}
int main(void) {
  float a[64];
  for (int i = 0; i < 64; i++) a[i] = i * i;
  butterfly(32, a, a);
  for (int i = 0; i < 64; i++) printf("%g ", a[i]);
}
