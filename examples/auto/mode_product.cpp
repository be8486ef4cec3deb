// A tensor times a matrix, along the tensor's middle axis.
#include "../harness.h"

void mode_product(int n, const float *tensor, const float *matrix, float *out) {
#pragma weave auto
  for (int p = 0; p < n; p++)
    for (int r = 0; r < n; r++)
      for (int s = 0; s < n; s++) {
        float sum = 0;
        for (int q = 0; q < n; q++) sum += tensor[(p * n + q) * n + s] * matrix[r * n + q];
        out[(p * n + r) * n + s] = sum;
      }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 120);
  float *tensor = signed_floats(n * n * n), *matrix = signed_floats(n * n), *out = random_floats(n * n * n);
  result(out, sizeof(float) * n * n * n);
  while (timing()) mode_product(n, tensor, matrix, out);
}
