// Unit strides only: the unrolled copies are what interleaves. In place, GCC and Clang both read the old in[i].
// optimized
#include <stdio.h>
__attribute__((noinline)) void two(const float *in, float *first, float *second) {
#pragma weave unroll(i, 2) vectorize(i)
  for (int i = 0; i < 256; i++) {
    first[i] = in[i] + 1;
    second[i] = in[i] * 2;
  }
}
int main(void) {
  static float a[256], out[256];
  for (int i = 0; i < 256; i++) a[i] = i;
  two(a, a, out);
  for (int i = 0; i < 16; i++) printf("%g ", out[i]);
}
