// A local that hides the counter of a vector loop gives wrong results with GCC.
#include "case.h"
#include <math.h>

void kernel(const float *a, const float *b, float *c, int n) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    int k = i;
    if (a[i] > 0) {
      int i = k * 2;
      c[k] = floorf(b[i] * 9) + i;
    }
  }
}

int main() {
  std::vector<float> a = floats(64), b = floats(128), c(64);
  kernel(a.data(), b.data(), c.data(), 64);
  show(c);
}
