// A pointer of the kernel is compared with an end that was worked out before the region.
// may-refuse
#include <stdio.h>

static void tails(int n, const float *a, float *out) {
  const float *end = a + n;
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    float sum = a[i];
    for (const float *p = a + i; p != end && sum < 12; p++) sum += *p;
    out[i] = sum + (float)(end - &a[i]);
  }
}

int main(void) {
  float a[6] = {1, 2, 3, 1, 2, 1}, out[6];
  tails(6, a, out);
  for (int i = 0; i < 6; i++) printf("%g\n", out[i]);
}
