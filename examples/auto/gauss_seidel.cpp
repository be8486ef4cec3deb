// Gauss-Seidel sweeps in place. Every loop carries a dependence.
#include "../harness.h"

void gauss_seidel(int steps, int n, double *u) {
#pragma weave auto
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1] + u[(i + 1) * n + j]);
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 16), n = size_argument(argc, argv, 2, 1500);
  double *u = random_doubles(n * n);
  result(u, sizeof(double) * n * n);
  while (timing()) gauss_seidel(steps, n, u);
}
