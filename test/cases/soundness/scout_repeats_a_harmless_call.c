// A harmless call runs once for each iteration, and not a second time in the guard.
// may-refuse
#include "case.h"

static int calls;
__attribute__((noinline)) static void tick(void) { calls++; }

static void resize(int n, float ratio, const float *x, float *y) {
#pragma weave reverse(i) harmless(tick)
  for (int i = 0; i < n; i++) {
    tick();
    y[i] = x[(long)((float)i * ratio)];
  }
}

int main(void) {
  static float x[50], y[30];
  resize(30, 1.5f, x, y);
  printf("%d\n", calls);
}
