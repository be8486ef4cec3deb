// The team starts outside the function. Its threads share the packing of a panel, but each has allocated its own.
#include "case.h"

void multiply(int n, const float *a, const float *b, float *c) {
  #pragma weave auto
  #pragma omp for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static float a[10000], b[10000], c[10000];

int main(void) {
  fill(a, 10000);
  fill(b, 10000);
  #pragma omp parallel
  multiply(100, a, b, c);
  show(c, sizeof c);
}
