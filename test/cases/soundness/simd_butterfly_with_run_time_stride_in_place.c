// The stride is a run-time value, so the accesses do not count as interleaved. In place, GCC loads in[stride * i] once.
#include <stdio.h>
__attribute__((noinline)) void mid_side(int n, int stride, const float *in, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    out[stride * i] = in[stride * i] + in[stride * i + 1];
    out[stride * i + 1] = in[stride * i] - in[stride * i + 1];
  }
}
int main(void) {
  float a[160];
  volatile int stride = 5;
  for (int i = 0; i < 160; i++) a[i] = i * i;
  mid_side(32, stride, a, a);
  for (int i = 0; i < 20; i++) printf("%g ", a[i]);
}
