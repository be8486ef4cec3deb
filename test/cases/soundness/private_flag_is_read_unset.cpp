// The private `found` has no value before the loop sets it, so nothing may read it there.
// may-refuse
// with-openmp
#include "case.h"

__attribute__((noinline)) static int rowsWithPeak(const float *a) {
  bool found = false;
  int rows = 0;
#pragma omp parallel for private(found) reduction(+ : rows)
  for (int y = 0; y < 10; y++) {
#pragma weave vectorize(x)
    for (int x = 0; x < 40; x++)
      if (a[y * 40 + x] > 5) found = true;
    rows += found;
  }
  return rows;
}

int main() {
  std::vector<float> a = floats(400);
  for (int y = 0; y < 10; y++) a[y * 40 + 3] = 9;
  printf("%d\n", rowsWithPeak(a.data()));
}
