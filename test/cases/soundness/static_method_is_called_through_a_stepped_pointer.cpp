// The object of a call to a static method is still evaluated, and here it steps a pointer.
// may-refuse
#include <cstdio>

struct Relu {
  float gain;
  static float apply(float x) { return x > 0 ? x : 0; }
};

static long activate(const Relu *units, const float *in, float *out, int n) {
  const Relu *unit = units;
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    const float gain = unit->gain;
    out[i] = gain * (unit++)->apply(in[i]);
  }
  return unit - units;
}

int main() {
  const Relu units[4] = {{1}, {2}, {3}, {4}};
  float in[4] = {1, 1, 1, 1}, out[4];
  const long used = activate(units, in, out, 4);
  std::printf("%ld %g %g\n", used, out[0], out[3]);
}
