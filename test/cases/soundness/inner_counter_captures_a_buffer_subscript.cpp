// An inner loop that data bounds reuses the name i, and the shrunk temporary is then subscripted by the inner one.
#include "case.h"

void kernel(const float *a, const int *terms, float *c, int n, int m) {
  std::vector<float> t(n * m);
#pragma weave compute_at(c.j)
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) t[j * n + i] = a[i] + j;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      const int at = j * n + i;
      float sum = 0;
      for (int i = 0; i < terms[at]; i++) sum += t[at] / (i + 1);
      c[at] = sum;
    }
}

int main() {
  std::vector<float> a = floats(16), c(16 * 4);
  std::vector<int> terms = ints(16 * 4, 40);
  kernel(a.data(), terms.data(), c.data(), 16, 4);
  show(c);
}
