// Both statements of a stage are inlined, one at a time. Each copy needs its own iteration's `twice`, not the last.
// may-refuse
#include "case.h"
#include <stdlib.h>

void scale(int n, const float *in, float *out) {
  float twice;
  float *t = calloc(n, sizeof *t);
#pragma weave inline
  for (int i = 0; i < n; i++) {
    twice = in[i] * 2;
    t[i] = twice;
  }
#pragma weave distribute(i)
  for (int i = 0; i < n; i++) {
    out[i] = t[i];
    out[n + i] = in[i];
  }
  free(t);
}

int main(void) {
  float in[5] = {1, 2, 3, 4, 5}, out[10];
  scale(5, in, out);
  printf("%g %g\n", out[0], out[4]);
}
