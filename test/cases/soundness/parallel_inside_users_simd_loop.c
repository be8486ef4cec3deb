// OpenMP allows no `parallel` inside `simd`.
#include "case.h"

void run(int n, const float *in, float *out) {
  #pragma omp simd
  for (int k = 0; k < 8; k++) {
    #pragma weave auto
    for (int i = 0; i < n; i++) out[k * n + i] = in[i] * k;
  }
}

int main(void) {
  float in[100], out[800];
  fill(in, 100);
  run(100, in, out);
  show(out, sizeof out);
}
