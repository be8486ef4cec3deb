// One array and no aliasing: under `omp simd` the store to a[2 * i] moves below the update that data steers.
// optimized
#include <stdio.h>
__attribute__((noinline)) void one_hot(int n, float *a, const int *label) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    a[2 * i] = 1;
    a[2 * i + (label[i] & 1)] += 2;
    a[2 * i + 1] = 3;
  }
}
int main(void) {
  static float a[128];
  int label[64];
  for (int i = 0; i < 64; i++) label[i] = i / 3;
  one_hot(64, a, label);
  for (int i = 0; i < 128; i++) printf("%g ", a[i]);
}
