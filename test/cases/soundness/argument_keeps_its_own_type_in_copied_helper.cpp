// A `const Base &` parameter is replaced by the argument's text, which is not const and may be of a derived class. The
// copy then picks other members. The first line of output is a stage, the second a helper that is written out.
#include "case.h"

struct Gain {
  float value = 2;
  float get() const { return value; }
  float get() { return value + 1; }
};
struct Base { float w = 2; };
struct Derived : Base { float w = 5; };

static void scale(int n, const float *in, float *t, const Gain &gain) {
  for (int i = 0; i < n; i++) t[i] = in[i] * gain.get();
}

void as_stage(int n, const float *in, float *out, Gain &gain) {
  std::vector<float> t(n);
  #pragma weave fuse
  {
    scale(n, in, t.data(), gain);
    for (int i = 0; i < n; i++) out[i] = t[i] + 1;
  }
}

static float weighted(const std::vector<float> &t, int i, const Base &base) { return t[i] * base.w; }

void written_out(int n, const float *in, float *out, const Derived &derived) {
  std::vector<float> t(n);
  #pragma weave compute_at(out.i)
  for (int i = 0; i < n; i++) t[i] = in[i] * 2;
  for (int i = 0; i < n; i++) out[i] = weighted(t, i, derived);
}

int main() {
  auto in = floats(20), out = floats(20);
  Gain gain;
  as_stage(20, in.data(), out.data(), gain);
  show(out);
  written_out(20, in.data(), out.data(), Derived());
  show(out);
}
