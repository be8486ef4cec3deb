// The outer `sum`, which the lambda has captured, changes only at the end of the block.
// may-refuse
// with-openmp
#include "case.h"

int main() {
  std::vector<int> a = ints(100);
  int sum = 5;
  const auto shifted = [&](int value) { return value + sum; };
#pragma weave split(i, 8)
#pragma omp parallel reduction(+ : sum)
  {
#pragma omp for
    for (int i = 0; i < 100; i++) sum += a[i];
#pragma omp for
    for (int i = 0; i < 100; i++) a[i] = shifted(a[i]);
  }
  show(a), printf("%d\n", sum);
}
