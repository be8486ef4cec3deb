// The helper is written out, and its result has no default constructor.
#include "case.h"

struct Level {
  float x;
  explicit Level(float x) : x(x) {}
};

static Level at(const std::vector<float> &t, int i) {
  if (i < 2) return Level(0);
  return Level(t[i]);
}

void run(int n, const float *in, float *out) {
  std::vector<float> t(n);
  #pragma weave compute_at(out.i)
  for (int i = 0; i < n; i++) t[i] = in[i] * 2;
  for (int i = 0; i < n; i++) out[i] = at(t, i).x;
}

int main() {
  auto in = floats(20), out = floats(20);
  run(20, in.data(), out.data());
  show(out);
}
