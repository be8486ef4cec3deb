// Products of bytes and shorts are added two by two, also at the ends of their ranges.
// occurs: 3+ loopweave_dot_u32
// optimized
#include "case.h"
#include <stdint.h>

// begin
void grouped(int m, int groups, const int8_t *w, const int8_t *x, const float *scale, float *out) {
#pragma weave parallel(i) vectorize(k)
  for (int i = 0; i < m; i++) {
    float sum = 0;
    for (int g = 0; g < groups; g++) {
      int dot = 0;
      for (int k = 0; k < 32; k++) dot += w[(i * groups + g) * 32 + k] * x[g * 32 + k];
      sum += (float)dot * scale[g];
    }
    out[i] = sum;
  }
}

int nibbles(int n, const uint8_t *packed, const int8_t *x) {
  int sum = 5;
#pragma weave vectorize(k)
  for (int k = 0; k < n; k++) {
    sum += ((packed[k] & 15) - 8) * x[k];
    sum += packed[k] >> 4;
  }
  return sum;
}

unsigned shorts(int n, const int16_t *a, const int16_t *b) {
  unsigned sum = 0;
#pragma weave parallel(k) vectorize(k)
  for (int k = 0; k < n; k++) sum += a[k] * b[k];
  return sum;
}
// end

int main(void) {
  enum { Rows = 3, Groups = 19, Length = Groups * 32 };
  static int8_t w[Rows * Length], x[Length];
  static int16_t a[Length], b[Length];
  float scale[Groups], out[Rows];
  fill(scale, Groups);
  for (int i = 0; i < Rows * Length; i++) w[i] = i < 40 ? -128 : (int8_t)next_random();
  for (int i = 0; i < Length; i++) {
    x[i] = i < 40 ? -128 : (int8_t)next_random();
    a[i] = i < 40 ? -32768 : (int16_t)next_random(), b[i] = i < 40 ? -32768 : (int16_t)next_random();
  }
  for (int groups = 0; groups <= Groups; groups++) {
    grouped(Rows, groups, w, x, scale, out);
    show(out, sizeof out);
    printf("%d %u\n", nibbles(31 * groups, (const uint8_t *)w, x), shorts(29 * groups, a, b));
  }
}
