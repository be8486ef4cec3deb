// A function that calls itself in several places is followed once, so the search does not run out before the loop.
// RUN: %case %s
// occurs: 1 omp parallel
#include "../cases/case.h"

static int ways(int n) { return n < 4 ? 1 : ways(n - 1) + ways(n - 2) + ways(n - 3) + ways(n - 4); }

// begin
void scale(int n, float *a) {
#pragma weave auto
  {
    if (ways(6) > 0)
      for (int i = 0; i < n; i++) a[i] = 1 / (a[i] + 3) / (a[i] + 5);
  }
}
// end

int main(void) {
  static float a[100000];
  fill(a, 100000);
  scale(100000, a);
  show(a, sizeof a);
}
