// A volatile local forces a rounding, as in Kahan's sum. The rewriter must not crash.
#include "case.h"

void errors(int n, const float *a, const float *b, float *out) {
  #pragma weave split(i, 8)
  for (int i = 0; i < n; i++) {
    volatile float sum = a[i] + b[i];
    out[i] = (sum - a[i]) - b[i];
  }
}

int main(void) {
  float a[20], b[20], out[20];
  fill(a, 20);
  fill(b, 20);
  errors(20, a, b, out);
  show(out, sizeof out);
}
