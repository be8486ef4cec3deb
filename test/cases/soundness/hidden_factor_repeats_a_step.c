// Nothing touches `t[n]`: `*p++` is evaluated once in each iteration.
#include "case.h"

#include <stdlib.h>

static void blend(int n, float *restrict t, float *restrict out) {
  float *p = t;
#pragma weave parallel(i)
  {
    for (int i = 0; i < n; i++) *p++ = 0.3f;
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + out[i];
  }
}

int main(void) {
  static float out[30];
  float *t = malloc(30 * sizeof *t);
  blend(30, t, out);
  show(out, sizeof out);
  free(t);
}
