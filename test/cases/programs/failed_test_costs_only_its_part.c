// Each nest is turned around, which the tags show. Where two arrays overlap, only the nest that uses both keeps its order.
// fallback
// trace: ^210543210345012543$
#include "case.h"

static void chain(int n, const float *a, float *b, float *c) {
#pragma weave reverse(i) vectorize(k)
  {
    const int m = n + 1;
    for (int i = 0; i < 3; i++)
      for (int k = 0; k < n; k++) b[i * m + k] = probe('0' + i, a[i * m + k]) + 1; // From a to b.

    for (int i = 0; i < 3; i++)
      for (int k = 0; k < n; k++) c[i * m + k] = probe('3' + i, b[i * m + k]) / 2;
  }
}

// The second nest starts where the first has left k, which only the original loops set.
static void shared_counter(int n, const float *a, float *b, float *c) {
  int k = 0;
#pragma weave parallel(i)
  {
    for (int i = 0; i < n; i++) b[k++] = a[i];
    for (int i = 0; i < n; i++) c[k++] = b[i] * 2;
  }
}

int main(void) {
  static float arena[100];
  fill(arena, 100);
  chain(1, arena, arena + 10, arena + 20), show(arena, sizeof arena);
  chain(1, arena, arena + 10, arena + 12), show(arena, sizeof arena);
  chain(1, arena, arena + 2, arena + 20), show(arena, sizeof arena);
  shared_counter(10, arena, arena + 50, arena + 43), show(arena, sizeof arena);
}
