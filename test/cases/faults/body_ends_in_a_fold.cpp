// The loop's body ends in a fold expression.
#include "case.h"

template <class... Arrays> void add(float *out, int n, const Arrays *...in) {
  #pragma weave auto
  for (int i = 0; i < n; i++) out[i] = (in[i] + ...);
}

int main() {
  std::vector<float> a = floats(50), b = floats(50), out(50);
  add(out.data(), 50, a.data(), b.data());
  add(out.data(), 50, out.data());
  show(out);
}
