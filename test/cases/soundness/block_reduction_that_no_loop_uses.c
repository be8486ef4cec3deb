// The block's `reduction(&&: ok)` turns 5 into 1, although no loop names `ok`.
// may-refuse
// with-openmp
#include "case.h"

int main(void) {
  static int a[100];
  int ok = 5;
#pragma weave vectorize(i)
#pragma omp parallel reduction(&& : ok)
  {
#pragma omp for
    for (int i = 0; i < 100; i++) a[i]++;
  }
  printf("%d %d\n", ok, a[0]);
}
