// A boundary is set on the device, a scalar is worked out on the host, and output sees the latest values.
// occurs: 2 omp\s+target\s+teams
// occurs: 1+ omp\s+target\s+update\s+from
#include "case.h"

// begin
void march(int steps, int n, float *a) {
  std::vector<float> next(n);
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    float rate = 0.5f / (t + 1);
    a[0] = a[1] * rate;
    for (int i = 1; i < n; i++) next[i] = a[i] + rate * a[i - 1];
    for (int i = 1; i < n; i++) a[i] = next[i];
    printf("%a\n", a[n - 1]);
  }
}
// end

int main() {
  for (int n : {2, 45}) {
    auto a = floats(n);
    march(0, n, a.data());
    march(3, n, a.data());
    show(a);
  }
}
