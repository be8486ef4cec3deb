// A stored constant keeps its product fused in a file that asks for contraction itself.
// clang-only
#include "case.h"

#pragma STDC FP_CONTRACT ON

__attribute__((noinline, target("fma"))) void kernel(int n, const float *__restrict a, float *__restrict t, float *__restrict out) {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = 0.3f;
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + a[i];
  }
}

int main(void) {
  float a[100], t[100], out[100];
  fill(a, 100), fill(t, 100), fill(out, 100);
  for (volatile int at = 0; at < 50; at++) kernel(100 - at, a + at, t + at, out + at);
  show(t, sizeof t), show(out, sizeof out);
}
