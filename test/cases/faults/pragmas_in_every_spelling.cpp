// Pragmas from macros, under #if, before and after OpenMP's, and with a macro that has the name of a loop.
// trace: (dcba){4}
#include "case.h"

#define STRIP 4
#define io 99
#define THREADS _Pragma("omp parallel for")
#define BACKWARDS _Pragma("weave split(i, STRIP), reverse(ii) reverse(io)")

void four_times(int n, float *values) {
  BACKWARDS
  for (int i = 0; i < n; i++) values[i] += probe('a' + i, 1);

  THREADS
  #pragma weave reverse(i)
  for (int i = 0; i < n; i++) values[i] += probe('a' + i, 2);

  #pragma weave reverse(i)
#ifdef _OPENMP
  #pragma omp parallel for
#endif
  for (int i = 0; i < n; i++) values[i] += probe('a' + i, 3);

#ifndef NEVER_DEFINED
  #pragma weave reverse(i)
#else
  #pragma weave parallel(i)
#endif
  for (int i = 0; i < n; i++) values[i] += probe('a' + i, io);
}

int main() {
  auto values = floats(4);
  four_times(4, values.data());
  show(values);
}
