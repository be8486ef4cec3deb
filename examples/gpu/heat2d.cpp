// Time steps of a five-point stencil, two kernels a step. Each array crosses once each way, however many steps run.
#include "harness.h"

void heat2d(int steps, int n, float *a, float *b) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        b[y * n + x] =
            0.2f * (a[y * n + x] + a[y * n + x - 1] + a[y * n + x + 1] + a[(y - 1) * n + x] + a[(y + 1) * n + x]);
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        a[y * n + x] =
            0.2f * (b[y * n + x] + b[y * n + x - 1] + b[y * n + x + 1] + b[(y - 1) * n + x] + b[(y + 1) * n + x]);
  }
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 8), n = size_argument(argc, argv, 2, 4000);
  float *a = random_floats(n * n), *b = random_floats(n * n);
  result(a, sizeof(float) * n * n);
  result(b, sizeof(float) * n * n);
  while (timing()) heat2d(steps, n, a, b);
}
