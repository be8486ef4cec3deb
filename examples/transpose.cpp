// A transposition in strips, so that each cache line is used whole before it is evicted.
//
//   parallel for each 32 rows of in, for each few columns
//     read that tile by rows, and turn it in registers
//     for each row j of out: vector for i: two cache lines, stored around the cache if out is large
#include "harness.h"

void transpose(int m, int n, const float *in, float *out) {
#pragma weave split(i, 32) reorder(io, j) parallel(io) vectorize(ii) stream(out, 1 << 24)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) out[j * m + i] = in[i * n + j];
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4096), n = size_argument(argc, argv, 2, 4000);
  float *in = random_floats(m * n), *out = random_floats(m * n);
  result(out, sizeof(float) * m * n);
  while (timing()) transpose(m, n, in, out);
}
