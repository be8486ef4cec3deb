// The bounds on a variable from before the region end where a loop, a branch or a pointer may change it.
// may-refuse
#include "case.h"

static void push(float *x) { *x += 8; }

void run(int n, int inner, float *bins, const float *in) {
  float x;
  int k;
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    x = in[i] < 0 ? 0 : in[i] > 1 ? 1 : in[i];
    for (k = 0; k < inner; k++) x += 2;
    if (in[i] > 0.5f) push(&x);
    bins[4 * i + (int)x] = bins[4 * i + (int)x] * 0.5f + in[i];
  }
}

int main(void) {
  float bins[64], in[12];
  fill(bins, 64), fill(in, 12);
  run(12, 2, bins, in);
  show(bins, sizeof bins);
}
