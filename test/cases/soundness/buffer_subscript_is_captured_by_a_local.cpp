// The subscript of a shrunk temporary names the loop's counter, where a local of the body hides it.
#include "case.h"

void kernel(const float *a, const int *pick, float *c, int n, int m) {
  std::vector<float> t(n * m);
#pragma weave compute_at(c.y)
  for (int y = 0; y < m; y++)
    for (int x = 0; x < n; x++) t[y * n + x] = a[x] + y;
  for (int y = 0; y < m; y++)
    for (int x = 0; x < n; x++) {
      const int at = y * n + x;
      if (a[x] > 0) {
        int x = pick[at];
        c[at] = t[at] + x;
      }
    }
}

int main() {
  std::vector<float> a = floats(16), c(16 * 4);
  std::vector<int> pick = ints(16 * 4, 16);
  kernel(a.data(), pick.data(), c.data(), 16, 4);
  show(c);
}
