// The expression in an OpenMP clause changes `left`, so the bound is 7.
// with-openmp
#include "case.h"

int main(void) {
  static float a[40];
  int left = 8;
#pragma omp parallel if (--left > 0)
  {
  }
#pragma weave split(i, 4)
  for (int i = 0; i < left; i++) a[i] = 1;
  show(a, sizeof a);
}
