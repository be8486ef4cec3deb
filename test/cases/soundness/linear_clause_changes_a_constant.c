// After the first loop `k` has the value that `linear` leaves in it, although no statement assigns it.
// with-openmp
// clang-only
#include "case.h"

int main(void) {
  static float a[40];
  int k = 8, seen[6];
#pragma omp simd linear(k : 1)
  for (int j = 0; j < 6; j++) seen[j] = k;
  show(seen, sizeof seen);
#pragma weave split(i, 4)
  for (int i = 0; i < k; i++) a[i] = 1;
  show(a, sizeof a);
}
