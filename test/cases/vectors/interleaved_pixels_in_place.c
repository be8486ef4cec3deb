// Called in place, the third store reads what the first has written. Clang must not load all three channels first.
// optimized
// occurs: 1+ omp simd
#include "case.h"

// begin
__attribute__((noinline)) static int mix(int n, const signed char *flags, const float *in, float *out) {
  signed char seen = 0;
#pragma weave split(i, 32) vectorize(ii)
  for (int i = 0; i < n; i++) {
    seen |= flags[7 * i];
    out[3 * i + 1] = in[3 * i + 2] * 2;
    out[3 * i] = 1 - in[3 * i];
    out[3 * i + 2] = -in[3 * i + 1];
  }
  return seen;
}
// end

int main(void) {
  static float a[3 * 100], b[3 * 100];
  static signed char flags[7 * 100] = {[14] = 4, [700 - 7] = 1};
  fill(a, 3 * 100);
  for (volatile int n = 99; n <= 100; n++) {
    printf("%d\n", mix(n, flags, a, b)), show(b, sizeof b);
    printf("%d\n", mix(n, flags, b, b)), show(b, sizeof b);
  }
}
