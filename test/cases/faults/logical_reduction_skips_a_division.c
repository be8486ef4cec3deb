// The original never divides by an element that follows a zero.
// refused: ok
#include <stdbool.h>

bool divides(int n, int *restrict seen, const int *restrict by) {
  bool ok = true;
#pragma weave parallel(i) reassociate(ok)
  for (int i = 0; i < n; i++) {
    seen[i] = by[i] + by[i + 1];
    ok = ok && (by[i + 1] != 0 && 360 % by[i] == 0);
  }
  return ok;
}
