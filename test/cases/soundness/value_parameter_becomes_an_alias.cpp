// `x` is a copy of `s`. The helper changes `s` through a pointer before it reads `x`.
#include "case.h"

static float tap(const std::vector<float> &t, int i, float x, float *state) {
  *state += 1;
  return t[i] * x;
}

void run(int n, const float *in, float *out) {
  std::vector<float> t(n);
  #pragma weave compute_at(out.i)
  for (int i = 0; i < n; i++) t[i] = in[i] * 2;
  for (int i = 0; i < n; i++) {
    float s = in[i], *state = &s;
    out[i] = tap(t, i, s, state);
  }
}

int main() {
  auto in = floats(20), out = floats(20);
  run(20, in.data(), out.data());
  show(out);
}
