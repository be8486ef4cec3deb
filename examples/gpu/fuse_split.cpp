// Two axes are fused and split into blocks of 1024 points. Each point computes the one square that it needs.
#include "harness.h"

#include <vector>

void fuse_split(int m, int n, const float *in, float *out) {
  std::vector<float> square(m * n);

  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) square[i * n + j] = in[i * n + j] * in[i * n + j];

#pragma fuse(i, j) split(ij, 1024) compute_at(iji) gpu_blocks(ijo) gpu_threads(iji)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i * n + j] = square[i * n + j] + 3;
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4096), n = size_argument(argc, argv, 2, 4000);
  float *in = random_floats(m * n), *out = random_floats(m * n);
  result(out, sizeof(float) * m * n);
  while (timing()) fuse_split(m, n, in, out);
}
