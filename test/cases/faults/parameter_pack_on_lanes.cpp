// All parameters of a pack have one name.
#include "case.h"
#include <cmath>

template <class... T> float sum(T... terms) { return (terms + ...); }

void run(float *out, const float *in, int n) {
  #pragma weave vectorize(i)
  for (int i = 0; i < n; i++) out[i] = std::sqrt(sum(in[i], in[i + 1], in[i + 2]) + 9);
}

int main() {
  std::vector<float> in = floats(42), out(40);
  run(out.data(), in.data(), 40);
  show(out);
}
