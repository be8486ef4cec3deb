// Two panels of one array, far apart, fit a dense copy in block-shared memory.
// occurs: 2+ float a_cache\w*\[
#include "case.h"

// begin
void gram(int n, int depth, const float *a, float *c) {
#pragma weave tile(i, j, 16, 16) split(k, 8) reorder(io, jo, ko, ii, ji, ki)
#pragma weave gpu_blocks(io, jo) gpu_threads(ii, ji) cache(a, ko)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * a[j * depth + k];
}
// end

int main(void) {
  static float a[35 * 11], c[35 * 35];
  fill(a, 35 * 11);
  gram(35, 11, a, c), show(c, sizeof c);
}
