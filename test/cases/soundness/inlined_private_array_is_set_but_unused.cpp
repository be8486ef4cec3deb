// The output adds no warning (GCC's -Wunused-but-set-variable) where `inline` removes the uses of a private array.
#include "case.h"

static void twice(int n, float *a) {
  float t[20];
#pragma omp parallel for private(t)
  for (int i = 0; i < n; i++) {
#pragma weave inline(t)
    {
      for (int j = 0; j < 20; j++) t[j] = a[i * 20 + j] * 2;
      for (int j = 0; j < 20; j++) a[i * 20 + j] = t[j] + 1;
    }
  }
}

int main() {
  std::vector<float> a = floats(600);
  twice(30, a.data());
  show(a);
}
