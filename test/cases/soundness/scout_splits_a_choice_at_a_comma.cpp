// The schedule is legal, and the guard can find the elements.
#include "case.h"

template <int P, int Q> constexpr int Sum = P + Q;

static void pick(int n, const int *d, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) y[i] = d[i] > 0 ? Sum<1, 2> + x[100 / d[i]] : 0;
}

int main() {
  std::vector<float> y(30);
  const std::vector<int> d = ints(30, 4);
  pick(30, d.data(), floats(101).data(), y.data());
  show(y);
}
