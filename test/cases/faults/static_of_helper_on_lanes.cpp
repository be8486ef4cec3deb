// A helper's static constant has the name of a variable of the caller's.
#include "case.h"
#include <cmath>

static float scaled(float x) {
  static const float k = std::sqrt(2.f) / 3;
  return x * k + 1;
}

void run(float *a, int n, float k) {
  #pragma weave vectorize(i)
  for (int i = 0; i < n; i++) a[i] = std::floor(scaled(a[i]) * k);
}

int main() {
  std::vector<float> a = floats(100);
  run(a.data(), 100, 99);
  show(a);
}
