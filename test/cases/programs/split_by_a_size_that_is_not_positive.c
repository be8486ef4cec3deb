// A size of zero or less leaves the call to the original loop.
// fallback
// trace: ^(A{4}B{4})(A{4}B{4})(A{3}B{3}AB)(AB){4}$
#include "case.h"

void twice(int n, int size, float *restrict a, float *restrict b) {
#pragma weave compute_at(b.io)
  for (int i = 0; i < n; i++) a[i] = probe('A', a[i]) * 0.3f;
#pragma weave split(i, size)
  for (int i = 0; i < n; i++) b[i] += probe('B', a[i]);
}

int main(void) {
  float a[4], b[4];
  fill(a, 4), fill(b, 4);
  twice(4, -1, a, b), twice(4, 0, a, b), twice(4, 3, a, b), twice(4, 1, a, b);
  show(b, sizeof b);
}
