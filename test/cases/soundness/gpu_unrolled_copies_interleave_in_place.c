// A kernel is an `omp simd` loop under GCC. Its unrolled copies interleave, and the call is in place.
#include <stdio.h>
__attribute__((noinline)) void two(const float *in, float *first, float *second) {
#pragma weave unroll(i, 4) gpu
  for (int i = 0; i < 128; i++) {
    first[i] = in[i] + 1;
    second[i] = in[i] * 2;
  }
}
int main(void) {
  static float a[128], out[128];
  for (int i = 0; i < 128; i++) a[i] = i;
  two(a, a, out);
  for (int i = 0; i < 16; i++) printf("%g ", out[i]);
}
