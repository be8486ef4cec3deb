// y = A' (A x), the product inside a least-squares iteration.
#include "../harness.h"

#include <vector>

void normal_equations(int m, int n, const double *a, const double *x, double *y) {
  std::vector<double> ax(m);
#pragma weave auto
  {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) ax[i] += a[i * n + j] * x[j];
    for (int j = 0; j < n; j++) {
      y[j] = 0;
      for (int i = 0; i < m; i++) y[j] += a[i * n + j] * ax[i];
    }
  }
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 3000), n = size_argument(argc, argv, 2, 3000);
  double *a = random_doubles(m * n), *x = random_doubles(n), *y = random_doubles(n);
  result(y, sizeof(double) * n);
  while (timing()) normal_equations(m, n, a, x, y);
}
