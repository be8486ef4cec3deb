// The original calls __builtin_ctz only if its argument is not 0.
#include "case.h"

static void shifted(float *a, const float *b, int n, unsigned mask) {
#pragma weave parallel
  for (int i = 0; i < n; i++)
    if (mask) a[i] = b[i + __builtin_ctz(mask)];
}

int main(void) {
  float a[99] = {0}, b[140];
  fill(b, 140);
  shifted(a, b, 99, 0);
  shifted(a, b, 99, 8);
  show(a, sizeof a);
}
