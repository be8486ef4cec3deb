// Jacobi iterations for a Poisson problem, each copied back.
#include "../harness.h"

void jacobi(int steps, int n, const double *f, double *u, double *next) {
#pragma weave auto
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] =
            0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1] + f[i * n + j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) u[i * n + j] = next[i * n + j];
  }
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 12), n = size_argument(argc, argv, 2, 2500);
  double *f = random_doubles(n * n), *u = random_doubles(n * n), *next = random_doubles(n * n);
  result(u, sizeof(double) * n * n);
  while (timing()) jacobi(steps, n, f, u, next);
}
