// The helper means the global K. Its copy stands where a template parameter, a local enumerator, or a parameter of the
// function around a lambda has that name. Each line of output is one of these.
#include "case.h"

constexpr int K = 3;

static void scale(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = in[i] * K;
}

template <int K> void by_template(const float *in, float *t, float *out) {
  #pragma weave fuse
  {
    scale(K, in, t);
    for (int i = 0; i < K; i++) out[i] = t[i] + 1;
  }
}

void by_enumerator(const float *in, float *t, float *out) {
  enum { K = 20 };
  #pragma weave fuse
  {
    scale(K, in, t);
    for (int i = 0; i < K; i++) out[i] = t[i] + 2;
  }
}

void around_lambda(int K, const float *in, float *t, float *out) {
  auto job = [&] {
    #pragma weave fuse
    {
      scale(20, in, t);
      for (int i = 0; i < 20; i++) out[i] = t[i] + K;
    }
  };
  job();
}

int main() {
  auto in = floats(20), t = floats(20), out = floats(20);
  by_template<20>(in.data(), t.data(), out.data());
  show(out);
  by_enumerator(in.data(), t.data(), out.data());
  show(out);
  around_lambda(7, in.data(), t.data(), out.data());
  show(out);
}
