// The guard works out `100 / d[i]` only where `d[i]` is not 0. The comma in `<1, 2>` ends no expression.
// may-refuse
#include "case.h"

template <int Low, int High> static bool within(float value) { return value > Low && value < High; }

static void mark(int n, const int *d, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) y[i] = d[i] != 0 && within<0, 1>(x[100 / d[i]]);
}

int main() {
  std::vector<float> y(30);
  const std::vector<int> d = ints(30, 4);
  mark(30, d.data(), floats(101).data(), y.data());
  show(y);
}
