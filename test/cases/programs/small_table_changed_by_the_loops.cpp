// The output may be the table of bounds itself, which the guard has to notice.
// fallback
#include "case.h"

void sums(int n, const int *reach, int *out) {
#pragma weave reorder(k, d, x)
  for (int x = 0; x < n; x++)
    for (int k = 0; k < 3; k++) {
      const int r = reach[k];
      for (int d = -r; d <= r; d++) out[x] = (out[x] * 3 + d + k) & 3;
    }
}

int main() {
  const int reach[3] = {2, -1, 0};
  auto out = ints(9, 4);
  sums(9, reach, out.data());
  sums(0, nullptr, out.data());
  show(out);
  sums(9, out.data() + 1, out.data());
  show(out);
}
