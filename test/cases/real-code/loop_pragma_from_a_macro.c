// GCC wants a loop after its `ivdep`, also where a macro or the operator makes that.
// occurs: 3+ omp parallel
#include <stdio.h>

#define PRAGMA(text) _Pragma(#text)
#define INDEPENDENT PRAGMA(GCC ivdep)

// begin
static void scale(int n, float *restrict a, float *restrict b, float *restrict c) {
  INDEPENDENT
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) a[i] = (float)i * 2;
  printf("%g\n", a[n - 1]);
#pragma weave parallel(i)
  INDEPENDENT
  for (int i = 0; i < n; i++) b[i] = a[i] + 1;
  printf("%g\n", b[n - 1]);
#pragma weave parallel(i)
  {
    _Pragma("GCC ivdep") for (int i = 0; i < n; i++) c[i] = a[i] * b[i];
  }
}
// end

int main(void) {
  float a[40], b[40], c[40];
  scale(40, a, b, c);
  printf("%g\n", c[39]);
}
