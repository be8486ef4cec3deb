// The guard admits in == out. Under `omp simd` Clang and GCC then load in[i].x before the store to out[i].x.
// optimized
#include <stdio.h>
typedef struct { float x, y; } Vec;
__attribute__((noinline)) void turn(int n, const Vec *in, Vec *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    out[i].x = in[i].y * 2;
    out[i].y = in[i].x;
  }
}
int main(void) {
  static Vec v[64];
  for (int i = 0; i < 64; i++) v[i] = (Vec){i, 100 + i};
  turn(64, v, v);
  for (int i = 0; i < 64; i++) printf("%g,%g ", v[i].x, v[i].y);
}
