// Each helper's text lands where one of its names would find something else: a later overload, a member of the class
// around the region, a structured binding, a member that a derived class hides, a method that is not const.
// occurs: 0 \b(later|member|parts|hidden)\(n,
#include "case.h"

static float weight(double x) { return (float)x * 2; }
static void later(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = weight(in[i]);
}
static float weight(float x) { return x * 3; }

float bias = 0.5f;
static void member(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = in[i] + bias;
}
static void parts(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = in[i] - bias;
}

struct Base {
  float gain = 2;
  float get() const { return gain; }
  float get() { return gain + 1; }
  void hidden(int n, const float *in, float *t) const {
    for (int i = 0; i < n; i++) t[i] = in[i] * gain * get();
  }
};

// begin
struct Filter : Base {
  float bias = 7, gain = 9;
  void run(int n, const float *in, float *out) {
    std::vector<float> a(n), b(n), c(n);
#pragma weave fuse
    {
      later(n, in, a.data());
      member(n, a.data(), b.data());
      hidden(n, b.data(), c.data());
      for (int i = 0; i < n; i++) out[i] = c[i] + bias + weight(in[i]);
    }
  }
};

void with_bindings(int n, const float *in, float *out) {
  const auto [bias, scale] = std::pair(3.0f, 4.0f);
  std::vector<float> t(n);
#pragma weave fuse
  {
    parts(n, in, t.data());
    for (int i = 0; i < n; i++) out[i] = t[i] * scale + bias;
  }
}
// end

int main() {
  auto in = floats(20), out = floats(20);
  Filter().run(20, in.data(), out.data());
  show(out);
  with_bindings(20, in.data(), out.data());
  show(out);
}
