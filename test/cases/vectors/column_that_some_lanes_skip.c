// A tile holds a column only if every iteration touches it. Others would be stored unset, or read where nothing is.
// optimized
// occurs: 1 float all_tile\[
// occurs: 0 some_tile|short_of_rows_tile
#include "case.h"

#include <stdlib.h>

// begin
static void turn(int n, const float *restrict short_of_rows, float *restrict some, float *restrict all) {
#pragma weave split(i, 16) reorder(io, j) vectorize(ii)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (i % 3 == 0) some[i * n + j] = (float)(i - j);
      all[i * n + j] = i % 16 < 15 ? short_of_rows[i * n + j] : (float)j;
    }
}
// end

int main(void) {
  enum { N = 32 };
  static float some[N * N], all[N * N];
  float *in = malloc(sizeof(float) * (N - 1) * N);
  fill(in, (N - 1) * N), fill(some, N * N);
  turn(N, in, some, all);
  show(some, sizeof some), show(all, sizeof all);
  free(in);
}
