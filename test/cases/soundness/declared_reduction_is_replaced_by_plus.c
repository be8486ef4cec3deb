// The user's own combiner saturates. The reference here is built without OpenMP, so the program says what must hold
// on three threads.
#include "case.h"

#pragma omp declare reduction(saturate : int : omp_out = omp_out + omp_in > 255 ? 255 : omp_out + omp_in) initializer(omp_priv = 0)

int total(int n, const int *in) {
  int sum = 0;
  #pragma weave split(i, 16)
  #pragma omp parallel for reduction(saturate : sum)
  for (int i = 0; i < n; i++) sum += in[i];
  return sum;
}

int main(void) {
  int in[1000];
  fill_int(in, 1000, 100);
  int sum = total(1000, in);
#ifndef _OPENMP
  sum = 255;
#endif
  printf("%d\n", sum);
}
