// The helper's static keeps the value of its first call. The copy in the region is a second static.
// refused: first_gain
#include "case.h"

float gain = 2;

static void scale(int n, const float *in, float *t) {
  static const float first_gain = gain;
  for (int i = 0; i < n; i++) t[i] = in[i] * first_gain;
}

void run(int n, const float *in, float *out) {
  std::vector<float> t(n);
  #pragma weave fuse
  {
    scale(n, in, t.data());
    for (int i = 0; i < n; i++) out[i] = t[i] + 1;
  }
}

int main() {
  auto in = floats(20), out = floats(20);
  scale(20, in.data(), out.data());
  gain = 5;
  run(20, in.data(), out.data());
  show(out);
}
