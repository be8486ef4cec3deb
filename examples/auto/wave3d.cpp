// The wave equation in a varying medium, by leapfrog steps between two fields.
#include "../harness.h"

void wave3d(int steps, int n, const float *speed, float *u, float *v) {
#pragma weave auto
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
          int at = (z * n + y) * n + x;
          v[at] += 0.1f * speed[at] *
                   (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n] - 6 * u[at]);
        }
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) u[(z * n + y) * n + x] += v[(z * n + y) * n + x];
  }
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 6), n = size_argument(argc, argv, 2, 220);
  float *speed = random_floats(n * n * n), *u = signed_floats(n * n * n), *v = signed_floats(n * n * n);
  result(u, sizeof(float) * n * n * n);
  while (timing()) wave3d(steps, n, speed, u, v);
}
