// The size() of a span made from a pointer stays in the gpu kernel, and GCC 12 cannot map a std::span.
#include "case.h"
#include <span>

void kernel(float *data, size_t n) {
  std::span<float> w(data, n);
#pragma weave gpu
  for (size_t i = 0; i < w.size(); i++) w[i] /= w.size();
}

int main() {
  std::vector<float> a = floats(100);
  kernel(a.data(), a.size());
  show(a);
}
