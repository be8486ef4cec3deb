// The guard divides only where the original does, also if a macro spells the `&&`.
// may-refuse
#include "case.h"

#define AND &&

static void test(int n, const float *at, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    const int j = (int)at[i];
    y[i] = j != 0 AND x[50 / j] > 0;
  }
}

int main(void) {
  static float x[100], y[12], at[12];
  fill(x, 100);
  for (int i = 0; i < 12; i++) at[i] = (float)i;
  test(12, at, x, y);
  show(y, sizeof y);
}
