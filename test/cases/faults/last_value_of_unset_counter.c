// Counters without an initializer are read after the loops. No compiler may warn that they could be unset.
#include "case.h"

int run(float *a, int n) {
  int i, j;
  #pragma weave reorder(j, i)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) a[j * n + i] *= 2;
  return i + j;
}

int main(void) {
  float a[25];
  fill(a, 25);
  printf("%d\n", run(a, 5));
}
