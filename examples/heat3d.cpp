// Time steps of a seven-point stencil, two sweeps a step, tiled over time and planes.
//
//   for each diagonal of (time, plane) tiles, parallel for each tile on it
//     for each step of the tile, for each plane of the tile, moved back as time goes on
//       for y, vector for x: b[z][y][x] = ... a ...
//       for y, vector for x: a[z - 1][y][x] = ... b ...
#include "harness.h"

static inline float diffused(const float *u, int n, int z, int y, int x) {
  int at = (z * n + y) * n + x;
  return 0.4f * u[at] + 0.1f * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n]);
}

void heat3d(int steps, int n, float *a, float *b) {
#pragma fuse(b.z, a.z) skew(t, z) tile(t, z, 4, 4) wavefront(to, zo) vectorize(x)
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) b[(z * n + y) * n + x] = diffused(a, n, z, y, x);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) a[(z * n + y) * n + x] = diffused(b, n, z, y, x);
  }
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 8), n = size_argument(argc, argv, 2, 250);
  float *a = random_floats(n * n * n), *b = random_floats(n * n * n);
  result(a, sizeof(float) * n * n * n);
  result(b, sizeof(float) * n * n * n);
  while (timing()) heat3d(steps, n, a, b);
}
