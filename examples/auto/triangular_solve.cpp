// Forward substitution for many right-hand sides: L X = B.
#include "../harness.h"

void triangular_solve(int n, int m, const double *l, const double *b, double *x) {
#pragma weave auto
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      x[i * m + j] = b[i * m + j];
      for (int k = 0; k < i; k++) x[i * m + j] -= l[i * n + k] * x[k * m + j];
      x[i * m + j] /= l[i * n + i];
    }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 800), m = size_argument(argc, argv, 2, 800);
  double *l = random_doubles(n * n), *b = random_doubles(n * m), *x = random_doubles(n * m);
  for (int i = 0; i < n; i++) l[i * n + i] += 2 * n;
  result(x, sizeof(double) * n * m);
  while (timing()) triangular_solve(n, m, l, b, x);
}
