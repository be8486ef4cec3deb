// Each branch of a test on the arguments sums into the same variable, which the fused loop's clause names once.
// occurs: 2+ reduction\(
#include "case.h"

// begin
static long scheduled(int n, bool square, const int *x, const int *y) {
  long sum = 0;
#pragma weave fuse parallel(i) vectorize(i)
  {
    if (square)
      for (int i = 0; i < n; i++) sum += x[i] * x[i];
    else
      for (int i = 0; i < n; i++) sum += x[i] * y[i];
  }
  return sum;
}

static long automatic(int n, const int *x, const int *y) {
  long sum = 0;
#pragma weave auto
  if (y == x) {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += x[i] * x[i];
  } else {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += x[i] * y[i];
  }
  return sum;
}
// end

int main() {
  const std::vector<int> x = ints(5000), y = ints(5000);
  printf("%ld %ld\n", scheduled(5000, true, x.data(), y.data()), scheduled(5000, false, x.data(), y.data()));
  printf("%ld %ld\n", automatic(5000, x.data(), x.data()), automatic(5000, x.data(), y.data()));
}
