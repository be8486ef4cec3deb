// `first` keeps the value that `b` had before the first nest, also where both nests run their original loops.
// fallback
#include "case.h"

static void chain(int n, const float *a, float *b, float *c) {
#pragma weave reverse(i) parallel(i)
  {
    const float *first = b;
    for (int i = 0; i < n; i++) *b++ = a[i] + 1;
    for (int i = 0; i < n; i++) c[i] = first[i] * 2;
  }
}

int main(void) {
  static float arena[100];
  fill(arena, 100);
  chain(20, arena, arena + 3, arena + 5);
  show(arena, sizeof arena);
}
