// Compilers keep a tile in registers, and step its pointers, only if the loop around it has the user's counter and its
// rows are whole vectors.
// occurs: 4+ LOOPWEAVE_LANES\(8,
// occurs: 1+ for \(int k = \(int\)\(16 \* ko\);
#include "case.h"

// begin
void product(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma weave tile(i, j, k, 4, 8, 16) reorder(ki, ii, ji) cache(c, ko) unroll(ii) vectorize(ji)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
}
// end

int main() {
  auto a = floats(9 * 35), b = floats(35 * 19), c = floats(9 * 19);
  product(9, 19, 35, a.data(), b.data(), c.data());
  show(c);
}
