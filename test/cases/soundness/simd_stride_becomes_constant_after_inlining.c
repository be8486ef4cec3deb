// The stride is a parameter that Clang finds to be 2 once it has inlined the function. The call is in place.
// optimized
// clang-only
#include <stdio.h>
static void mid_side(int n, int stride, const float *in, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    out[stride * i] = in[stride * i] + in[stride * i + 1];
    out[stride * i + 1] = in[stride * i] - in[stride * i + 1];
  }
}
__attribute__((noinline)) void stereo(int n, const float *in, float *out) { mid_side(n, 2, in, out); }
int main(void) {
  float a[256];
  for (int i = 0; i < 256; i++) a[i] = i * i;
  stereo(128, a, a);
  for (int i = 0; i < 20; i++) printf("%g ", a[i]);
}
