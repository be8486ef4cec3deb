// Gaussian elimination in place, without pivoting.
#include "../harness.h"

void elimination(int n, double *a) {
#pragma weave auto
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++) a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 1200);
  double *start = random_doubles(n * n), *a = random_doubles(n * n);
  for (int i = 0; i < n; i++) start[i * n + i] += 2 * n;
  result(a, sizeof(double) * n * n);
  while (timing()) elimination(n, static_cast<double *>(memcpy(a, start, sizeof(double) * n * n)));
}
