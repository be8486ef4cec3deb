// A lambda's init-capture has the name of a variable of the caller's.
#include "case.h"
#include <cmath>

void run(float *a, int n, float scale) {
  auto normalized = [scale = 1 / scale](float x) { return x * scale; };
  #pragma weave vectorize(i)
  for (int i = 0; i < n; i++) a[i] = std::sqrt(normalized(a[i]) + 9);
}

int main() {
  std::vector<float> a = floats(40);
  run(a.data(), 40, 7);
  show(a);
}
