// A transposition in tiles, so that each cache line is used whole before it is evicted.
//
//   parallel for each 64 x 64 tile, for each few columns of in
//     read those by rows, and turn them in registers
//     for each row j of out: vector for i: four cache lines, stored around the cache if out is large
#include "harness.h"

void transpose(int m, int n, const float *in, float *out) {
#pragma weave tile(j, i, 64, 64) parallel(jo) vectorize(ii) stream(out, 1 << 24)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) out[j * m + i] = in[i * n + j];
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4096), n = size_argument(argc, argv, 2, 4000);
  float *in = random_floats(m * n), *out = random_floats(m * n);
  result(out, sizeof(float) * m * n);
  while (timing()) transpose(m, n, in, out);
}
