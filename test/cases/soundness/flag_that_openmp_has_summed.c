// `count` is 3 after the team, and stays 3 where the loop does not set it.
// may-refuse
// with-openmp
#include "case.h"

int main(void) {
  static float a[100];
  int count = 0;
#pragma omp parallel reduction(+ : count) num_threads(3)
  count = 1;
#pragma weave parallel(i)
  for (int i = 0; i < 100; i++)
    if (a[i] > 5) count = 1;
  printf("%d\n", count);
}
