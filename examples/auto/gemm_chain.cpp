// Two matrix products in a row, in double precision: D = (A B) C.
#include "../harness.h"

#include <vector>

void gemm_chain(int n, const double *a, const double *b, const double *c, double *d) {
  std::vector<double> ab(n * n);
#pragma weave auto
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) ab[i * n + j] += a[i * n + k] * b[k * n + j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int k = 0; k < n; k++) sum += ab[i * n + k] * c[k * n + j];
        d[i * n + j] = sum;
      }
  }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 600);
  double *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n), *d = random_doubles(n * n);
  result(d, sizeof(double) * n * n);
  while (timing()) gemm_chain(n, a, b, c, d);
}
