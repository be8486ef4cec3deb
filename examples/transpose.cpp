// A transposition in tiles, so that each cache line is used whole before it is evicted.
//
//   parallel for each 64 rows of out, for each 64 columns
//     for each 8 of those columns, for each of the 64 rows j
//       vector for i: out[j][i] = in[i][j]
#include "harness.h"

void transpose(int m, int n, const float *in, float *out) {
#pragma weave tile(j, i, 64, 64) split(ii, 8) reorder(iio, ji, iii) parallel(jo) vectorize(iii)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) out[j * m + i] = in[i * n + j];
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4096), n = size_argument(argc, argv, 2, 4000);
  float *in = random_floats(m * n), *out = random_floats(m * n);
  result(out, sizeof(float) * m * n);
  while (timing()) transpose(m, n, in, out);
}
