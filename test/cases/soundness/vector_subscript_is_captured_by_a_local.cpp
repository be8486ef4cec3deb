// The vector loop spells row[i] as b[w + i] from the model, where a local of the body hides w.
#include "case.h"
#include <math.h>

void kernel(const float *a, const float *b, float *c, int n, int w) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    const float *row = b + w;
    if (a[i] > 0) {
      int w = a[i] * 9;
      c[i] = row[i] + sqrtf(w);
    }
  }
}

int main() {
  std::vector<float> a = floats(64), b = floats(128), c(64);
  kernel(a.data(), b.data(), c.data(), 64, 40);
  show(c);
}
