// The last entry that the original reads is index[(n - 1) * n].
// may-refuse
// fallback
#include "case.h"
#include <stdlib.h>

static void gather(float *out, const float *value, const int *index, int n) {
#pragma weave parallel(y)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n - y; x++) out[y * n + x] = value[index[y * n + x]];
}

int main(void) {
  float out[25] = {0}, value[9];
  fill(value, 9);
  int *index = malloc(21 * sizeof *index);
  fill_int(index, 21, 9);
  gather(out, value, index, 5);
  free(index);
  show(out, sizeof out);
}
