// SIZE_MAX and -1 stand for "none", and the original's test leaves them out.
// fallback
#include "case.h"
#include <stdlib.h>

static void by_size(const int *width, size_t k, size_t count, float *out) {
#pragma weave parallel(y)
  for (int y = 0; y < 3; y++)
    if (k < count)
      for (int x = 0; x < width[k]; x++) out[y * 9 + x] += 1;
}

static void by_int(const int *width, int k, size_t count, float *out) {
#pragma weave parallel(y)
  for (int y = 0; y < 3; y++)
    if ((size_t)k < count)
      for (int x = 0; x < width[k]; x++) out[y * 9 + x] += 1;
}

int main(void) {
  float out[27] = {0};
  int *width = malloc(3 * sizeof *width);
  fill_int(width, 3, 9);
  by_size(width, 2, 3, out);
  by_size(width, (size_t)-1, 3, out);
  by_int(width, -1, 3, out);
  free(width);
  show(out, sizeof out);
}
