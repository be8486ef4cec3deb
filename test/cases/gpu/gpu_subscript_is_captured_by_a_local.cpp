// The kernel spells row[i] as c_device[w + i - first], where a local of the body hides w.
#include "case.h"

void kernel(const float *a, float *c, int n, int w) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    float *row = c + w;
    if (a[i] > 0) {
      int w = a[i] * 9;
      row[i] = w;
    }
  }
}

int main() {
  std::vector<float> a = floats(64), c(128);
  kernel(a.data(), c.data(), 64, 40);
  show(c);
}
