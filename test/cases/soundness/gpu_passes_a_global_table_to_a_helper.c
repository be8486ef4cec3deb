// A global array is an argument of a helper that stays a call.
#include <stdio.h>
typedef struct { float x, y; } Vec;
static float table[4] = {1, 2, 3, 4};
static inline Vec pick(const float *c, int i) { return (Vec){c[i & 3], 1}; }
void fill(int n, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = pick(table, i).x;
}
int main(void) {
  float out[8];
  table[1] = 7;
  fill(8, out);
  for (int i = 0; i < 8; i++) printf("%g\n", out[i]);
}
