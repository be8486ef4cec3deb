// A function in the old style declares its scalars at the top. One that a branch sets and uses ties no iterations together.
// crossings: 1 1
// occurs: 1 omp\s+target\s+teams
#include "case.h"

static void limit(int h, int w, float *a) {
  int y, x;
  float square;
  for (y = 0; y < h; y++)
    for (x = 0; x < w; x++)
      if (a[y * w + x] < 0.5f) {
        square = a[y * w + x] * a[y * w + x];
        a[y * w + x] = square + square * 0.3f;
      }
}

// begin
static void run(int steps, int h, int w, float *a) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) limit(h, w, a);
}
// end

int main(void) {
  float a[7 * 9];
  fill(a, 7 * 9);
  run(3, 7, 9, a);
  show(a, sizeof a);
}
