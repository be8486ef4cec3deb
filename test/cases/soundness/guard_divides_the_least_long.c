// The original never works out `total / step` here, so the guard must not trap on it.
// fallback
#include "case.h"

#include <limits.h>

__attribute__((noinline)) static void mark(int rounds, long total, long step, float *a) {
#pragma weave split(i, 4)
  for (int r = 0; r < rounds; r++)
    for (int i = 0; i < total / step; i++) a[i] += 1;
}

int main(void) {
  static float a[40];
  mark(0, LONG_MIN, -1, a);
  mark(2, 80, 2, a);
  show(a, sizeof a);
}
