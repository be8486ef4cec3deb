// A sparse matrix with the same number of entries in each row, times a vector.
#include "../harness.h"

void sparse_product(int n, int width, const float *values, const int *columns, const float *__restrict x,
                    float *__restrict y) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < width; k++) sum += values[i * width + k] * x[columns[i * width + k]];
    y[i] = sum;
  }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 200000), width = size_argument(argc, argv, 2, 27);
  float *values = signed_floats(n * width), *x = random_floats(1 << 16), *y = random_floats(n);
  int *columns = random_ints(n * width, 16);
  result(y, sizeof(float) * n);
  while (timing()) sparse_product(n, width, values, columns, x, y);
}
