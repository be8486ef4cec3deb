// The inner block's statements are modelled one by one, and its `x` is not the counter.
// occurs: 1+ t_tile
#include "case.h"

// begin
static void kernel(const float *a, const int *pick, float *c, int n, int m) {
  std::vector<float> t(n * m);
#pragma weave compute_at(c.y)
  for (int y = 0; y < m; y++)
    for (int x = 0; x < n; x++) t[y * n + x] = a[x] + y;
  for (int y = 0; y < m; y++)
    for (int x = 0; x < n; x++) {
      const int at = y * n + x;
      {
        int x = pick[at];
        x += 2;
        c[at] = t[at] + x;
      }
    }
}
// end

int main() {
  const auto a = floats(9);
  const auto pick = ints(45, 9);
  std::vector<float> c(45);
  kernel(a.data(), pick.data(), c.data(), 9, 5);
  show(c);
}
