// Nothing is hidden in the source: a helper's local n captures the caller's n in a subscript written from the model.
#include "case.h"
#include <math.h>

static void row(const float *in, float *out, const int *counts, int length) {
  for (int x = 0; x < length; x++)
    if (counts[x] > 9) {
      int n = counts[x];
      out[x] = in[x] + sqrtf(n);
    }
}

void kernel(const float *a, float *c, const int *counts, int n, int m) {
#pragma weave vectorize(x)
  for (int y = 0; y < m; y++) row(a + y * n, c + y * n, counts, n);
}

int main() {
  std::vector<float> a = floats(64 * 4), c(64 * 4);
  std::vector<int> counts = ints(64, 30);
  kernel(a.data(), c.data(), counts.data(), 64, 4);
  show(c);
}
