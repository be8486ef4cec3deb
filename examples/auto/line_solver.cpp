// A tridiagonal system down each column of a grid, by the Thomas algorithm.
#include "../harness.h"

void line_solver(int n, const float *rhs, float *upper, float *u) {
#pragma weave auto
  for (int x = 0; x < n; x++) {
    upper[x] = -0.25f;
    u[x] = 0.25f * rhs[x];
    for (int y = 1; y < n; y++) {
      float pivot = 1 / (4 + upper[(y - 1) * n + x]);
      upper[y * n + x] = -pivot;
      u[y * n + x] = (rhs[y * n + x] + u[(y - 1) * n + x]) * pivot;
    }
    for (int y = n - 2; y >= 0; y--) u[y * n + x] -= upper[y * n + x] * u[(y + 1) * n + x];
  }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 2500);
  float *rhs = random_floats(n * n), *upper = random_floats(n * n), *u = random_floats(n * n);
  result(u, sizeof(float) * n * n);
  while (timing()) line_solver(n, rhs, upper, u);
}
