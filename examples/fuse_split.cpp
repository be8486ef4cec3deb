// Two axes are fused and split, and the producer runs inside each tile. A tile may start and end in the middle of a
// row. It still computes exactly the values that it needs, where a bounding box would take the rows whole.
//
//   parallel for each tile of 256 elements
//     vector for each element of the tile: buffer[e] = ...
//     vector for each element of the tile: out[first + e] = buffer[e] + 3
#include "harness.h"

#include <vector>

void fuse_split(int m, int n, const float *in, float *out) {
  std::vector<float> square(m * n);

  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) square[i * n + j] = in[i * n + j] * in[i * n + j];

#pragma fuse(i, j) split(ij, 256) compute_at(ijo) parallel(ijo) vectorize(iji) stream(out, 1 << 24)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i * n + j] = square[i * n + j] + 3;
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4096), n = size_argument(argc, argv, 2, 4000);
  float *in = random_floats(m * n), *out = random_floats(m * n);
  result(out, sizeof(float) * m * n);
  while (timing()) fuse_split(m, n, in, out);
}
