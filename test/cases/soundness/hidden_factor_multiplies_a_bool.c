// The output adds no warning (-Wint-in-bool-context) where the stored constant is a truth value.
#include "case.h"

static void blend(int n, _Bool *restrict mask, float *restrict out) {
#pragma weave split(i, 4)
  {
    for (int i = 0; i < n; i++) mask[i] = 3;
    for (int i = 0; i < n; i++) out[i] = mask[i] * 0.3f + out[i];
  }
}

int main(void) {
  static float out[30];
  static _Bool mask[30];
  blend(30, mask, out);
  show(out, sizeof out);
}
