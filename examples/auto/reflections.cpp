// Applies a sequence of Householder reflections to the columns of a matrix.
#include "../harness.h"

void reflections(int count, int n, const double *normals, double *a) {
#pragma weave auto
  for (int r = 0; r < count; r++)
    for (int j = 0; j < n; j++) {
      double along = 0;
      for (int i = 0; i < n; i++) along += normals[r * n + i] * a[i * n + j];
      for (int i = 0; i < n; i++) a[i * n + j] -= 2 * along * normals[r * n + i] / n;
    }
}

int main(int argc, char **argv) {
  int count = size_argument(argc, argv, 1, 100), n = size_argument(argc, argv, 2, 900);
  double *normals = random_doubles(count * n), *a = random_doubles(n * n);
  result(a, sizeof(double) * n * n);
  while (timing()) reflections(count, n, normals, a);
}
