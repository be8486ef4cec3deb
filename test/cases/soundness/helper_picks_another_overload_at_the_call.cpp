// The helper calls exp(double). After `using namespace std` the same text calls std::exp(float).
#include "case.h"
#include <cmath>

static void activate(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = exp(in[i]) * 3.1f;
}

void run(int n, const float *in, float *out) {
  using namespace std;
  vector<float> t(n);
  #pragma weave fuse
  {
    activate(n, in, t.data());
    for (int i = 0; i < n; i++) out[i] = t[i] + 1;
  }
}

int main() {
  auto in = floats(200), out = floats(200);
  run(200, in.data(), out.data());
  show(out);
}
