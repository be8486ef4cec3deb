// A separable transform of a stack of square images: each row, and then each column, against a basis.
#include "../harness.h"

#include <vector>

void cosine_transform(int images, int n, const float *basis, const float *in, float *out) {
  std::vector<float> rows(images * n * n);
#pragma weave auto
  {
    for (int p = 0; p < images; p++)
      for (int y = 0; y < n; y++)
        for (int u = 0; u < n; u++)
          for (int x = 0; x < n; x++) rows[(p * n + y) * n + u] += in[(p * n + y) * n + x] * basis[u * n + x];
    for (int p = 0; p < images; p++)
      for (int v = 0; v < n; v++)
        for (int u = 0; u < n; u++) {
          float sum = 0;
          for (int y = 0; y < n; y++) sum += rows[(p * n + y) * n + u] * basis[v * n + y];
          out[(p * n + v) * n + u] = sum;
        }
  }
}

int main(int argc, char **argv) {
  int images = size_argument(argc, argv, 1, 20), n = size_argument(argc, argv, 2, 160);
  float *basis = signed_floats(n * n), *in = random_floats(images * n * n), *out = random_floats(images * n * n);
  result(out, sizeof(float) * images * n * n);
  while (timing()) cosine_transform(images, n, basis, in, out);
}
