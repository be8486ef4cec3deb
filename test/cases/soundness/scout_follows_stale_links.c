// `out` is `next`, and each entry is set before it is followed. The guard must not follow the old entries out of the array.
// may-refuse
// fallback
#include "case.h"

static void link(int n, const int *first, const int *next, int *out) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    int j = first[i], hops = 0;
    while (j > 0) j = next[j - 1], hops++;
    out[i] = hops ? first[i] - 1 : 0;
  }
}

int main(void) {
  static int first[20], next[20];
  for (int i = 0; i < 20; i++) first[i] = i, next[i] = 1 << 28;
  link(20, first, next, next);
  show(next, sizeof next);
}
