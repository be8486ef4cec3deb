// Sound on a staggered grid: two velocities and a pressure, updated in turn.
#include "../harness.h"

void acoustics(int steps, int n, float *vx, float *vy, float *p) {
#pragma weave auto
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < n; y++)
      for (int x = 1; x < n; x++) vx[y * n + x] -= 0.4f * (p[y * n + x] - p[y * n + x - 1]);
    for (int y = 1; y < n; y++)
      for (int x = 0; x < n; x++) vy[y * n + x] -= 0.4f * (p[y * n + x] - p[(y - 1) * n + x]);
    for (int y = 0; y < n - 1; y++)
      for (int x = 0; x < n - 1; x++)
        p[y * n + x] -= 0.4f * (vx[y * n + x + 1] - vx[y * n + x] + vy[(y + 1) * n + x] - vy[y * n + x]);
  }
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 16), n = size_argument(argc, argv, 2, 2500);
  float *vx = signed_floats(n * n), *vy = signed_floats(n * n), *p = signed_floats(n * n);
  result(p, sizeof(float) * n * n);
  while (timing()) acoustics(steps, n, vx, vy, p);
}
