// The Cholesky factor of a symmetric matrix, row by row.
#include "../harness.h"

#include <cmath>

void cholesky(int n, const double *a, double *l) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = a[i * n + j];
      for (int k = 0; k < j; k++) rest -= l[i * n + k] * l[j * n + k];
      l[i * n + j] = rest / l[j * n + j];
    }
    double rest = a[i * n + i];
    for (int k = 0; k < i; k++) rest -= l[i * n + k] * l[i * n + k];
    l[i * n + i] = std::sqrt(rest);
  }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 900);
  double *a = random_doubles(n * n), *l = random_doubles(n * n);
  for (int i = 0; i < n; i++) a[i * n + i] += 2 * n;
  result(l, sizeof(double) * n * n);
  while (timing()) cholesky(n, a, l);
}
