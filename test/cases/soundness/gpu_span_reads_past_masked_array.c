// Only the first elements of `extra` exist, and the mask says so. No more of them are copied.
// occurs: 1 omp\s+target\s+teams
#include "case.h"
#include <stdlib.h>

// begin
void add(int n, const int *mask, const float *extra, float *out) {
  #pragma weave gpu
  for (int i = 0; i < n; i++)
    if (mask[i]) out[i] += extra[i];
}
// end

int main(void) {
  const int n = 4000000;
  int *mask = calloc(n, sizeof *mask);
  float *out = calloc(n, sizeof *out), *extra = malloc(10 * sizeof *extra);
  fill(extra, 10);
  for (int i = 0; i < 10; i++) mask[i] = 1;
  add(n, mask, extra, out);
  show(out, 20 * sizeof *out);
  free(mask), free(out), free(extra);
}
