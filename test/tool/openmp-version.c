// GCC and Clang give `_OPENMP` different values, and still take the same branches. The guard has to pass with both.
// RUN: %loopweave "%s" --fallback=report -o %t.c -- -fopenmp -I%root/test/cases
// RUN: gcc -fopenmp -I%root/test/cases "%s" -o %t.original && %t.original > %t.expected
// RUN: gcc -fopenmp -I%root/test/cases %t.c -o %t && %t 2>&1 | diff %t.expected -
// RUN: gcc -fopenmp -I%root/test/cases -U_OPENMP -D_OPENMP=200805 -w %t.c -o %t && %t 2>&1 | FileCheck "%s"
// CHECK: compiled with other macros
#include "case.h"

static float gain(float value) {
#if _OPENMP
  value *= 2;
#endif
#if defined(_OPENMP) && _OPENMP >= 201107
  value += 1;
#endif
#if _OPENMP > 300000
  value = 0;
#endif
  return value;
}

void run(int n, float *out, const float *in) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) out[i] = gain(in[i]);
}

int main(void) {
  float in[20], out[20];
  fill(in, 20);
  run(20, out, in);
  show(out, sizeof out);
}
