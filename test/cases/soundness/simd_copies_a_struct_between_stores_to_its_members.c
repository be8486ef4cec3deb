// No aliasing and no subscript from data: under `omp simd` Clang sinks the store to `.x` below the copy of the whole.
// optimized
#include <stdio.h>
typedef struct { float x, y; } Vec;
__attribute__((noinline)) void walk(int n, Vec *at, Vec *corner) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    at[i].x += 1;
    corner[i] = at[i];
    at[i].y += 1;
  }
}
int main(void) {
  static Vec at[64], corner[64];
  for (int i = 0; i < 64; i++) at[i] = (Vec){i, 100 + i};
  walk(64, at, corner);
  for (int i = 0; i < 64; i++) printf("%g,%g ", corner[i].x, corner[i].y);
}
