// A string that vibrates: velocities and positions take turns, for many steps.
#include "../harness.h"

void wave1d(int steps, int n, double *position, double *velocity) {
#pragma weave auto
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) velocity[i] += 0.25 * (position[i - 1] - 2 * position[i] + position[i + 1]);
    for (int i = 1; i < n - 1; i++) position[i] += velocity[i];
  }
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 256), n = size_argument(argc, argv, 2, 500000);
  double *position = random_doubles(n), *velocity = random_doubles(n);
  result(position, sizeof(double) * n);
  while (timing()) wave1d(steps, n, position, velocity);
}
