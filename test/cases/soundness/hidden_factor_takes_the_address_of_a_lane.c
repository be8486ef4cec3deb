// A constant can be stored in one lane of a GNU vector.
#include "case.h"

typedef float Quad __attribute__((vector_size(16)));

static void weigh(int n, Quad *restrict t, const float *a, float *restrict out) {
#pragma weave split(i, 4)
  {
    for (int i = 0; i < n; i++) t[i][1] = 0.3f;
    for (int i = 0; i < n; i++) out[i] = t[i][1] * 0.7f + a[i];
  }
}

int main(void) {
  static float a[40], out[40];
  static Quad t[40];
  fill(a, 40);
  weigh(40, t, a, out);
  show(out, sizeof out);
}
