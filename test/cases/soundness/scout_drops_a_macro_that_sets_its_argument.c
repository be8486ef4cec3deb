// `SKIP(j)` changes the subscript, so the guard has to run it too, or the schedule be refused.
// may-refuse
// fallback
#include "case.h"

#define SKIP(s) ((s) += 30)

static void sample(int n, const float *at, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    int j = (int)at[i];
    y[i] = (float)SKIP(j);
    y[i] += x[j];
  }
}

int main(void) {
  static float arena[100], at[12];
  fill(arena, 100);
  for (int i = 0; i < 12; i++) at[i] = (float)i;
  sample(12, at, arena, arena + 31);
  show(arena, sizeof arena);
}
