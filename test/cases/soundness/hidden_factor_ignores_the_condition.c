// Nothing touches `t[n]`: the store is made only where `i < n`.
#include "case.h"

#include <stdlib.h>

static void blend(int n, float *restrict t, float *restrict out) {
#pragma weave split(i, 4)
  {
    for (int i = 0; i <= n; i++)
      if (i < n)
        t[i] = 0.3f;
      else
        out[i] = 1;
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + out[i];
  }
}

int main(void) {
  static float out[31];
  float *t = malloc(30 * sizeof *t);
  blend(30, t, out);
  show(out, sizeof out);
  free(t);
}
