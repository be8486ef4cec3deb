// A lambda keeps the value that it copied, and a reference member leads to the vector that it is bound to.
// trace: dcba
#include "case.h"

struct Target {
  std::vector<float> &values;
};

void shifted(int n, int offset, const float *in, const Target &target) {
  const auto fetch = [offset, in](int i) { return in[i + offset]; };
  offset += 2;
  #pragma weave reverse(i)
  for (int i = 0; i < n; i++) target.values[i] = probe('a' + i, fetch(i) - in[i + offset]);
}

int main() {
  auto in = floats(8), out = floats(4);
  shifted(4, 1, in.data(), {out});
  show(out);
}
