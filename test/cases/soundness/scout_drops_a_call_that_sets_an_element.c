// `split` sets `cell[0]`, which is then a subscript, so the guard has to make the call too, or the schedule be refused.
// may-refuse
// fallback
#include "case.h"

static float split(float value, int *whole) {
  *whole = (int)value;
  return value - (float)*whole;
}

static void sample(int n, const float *at, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    int cell[2] = {0, 0};
    const float weight = x[0] * split(at[i], &cell[0]);
    y[i] = weight * x[cell[0]];
  }
}

int main(void) {
  static float arena[100], at[30];
  fill(arena, 100);
  for (int i = 0; i < 30; i++) at[i] = 49.5f + (float)i;
  sample(30, at, arena, arena + 50);
  show(arena, sizeof arena);
}
