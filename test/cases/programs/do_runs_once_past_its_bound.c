// A do runs once even if its condition never holds. The guard leaves that call to the original.
// fallback
#include "case.h"

static int scale(int steps, int n, float *a) {
  int t = 0;
#pragma weave reorder(i, t)
  {
    do {
      for (int i = 0; i < n; i++) a[i] = a[i] * 0.7f + (float)t;
      t++;
    } while (t < steps);
  }
  return t;
}

int main(void) {
  float a[9];
  fill(a, 9);
  for (int steps = -2; steps < 4; steps++) printf("%d\n", scale(steps, 9, a)), show(a, sizeof a);
}
