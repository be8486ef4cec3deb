// Where the rows of a transposed store overlap, the last iteration's value stays.
// occurs: 1+ f32x|vector_size|omp simd
#include "case.h"

// begin
static void spread(int n, const float *a, float *b) {
#pragma weave vectorize(i)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < 16; i++) b[j + 5 * i] = a[j * 16 + i];
}

static void spread8(int n, const short *a, short *b) {
#pragma weave vectorize(i)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < 16; i++) b[j + 5 * i] = a[j * 16 + i];
}
// end

int main(void) {
  float a[32 * 16], b[120] = {0};
  short c[32 * 16], d[120] = {0};
  fill(a, 32 * 16);
  for (int i = 0; i < 32 * 16; i++) c[i] = (short)i;
  spread(32, a, b), spread8(32, c, d);
  show(b, sizeof b), show(d, sizeof d);
}
