// The guard looks at the range of the list. In the second call the gathered array runs into the one that is written.
// fallback
// trace: ^(AB){6}A{6}B{6}$
#include "case.h"

void settle(int n, const int *member, const float *weight, float *load, float *out) {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) load[i] = probe('A', load[i]) * 0.3f;
    for (int i = 0; i < n; i++) out[i] = probe('B', load[i]) * weight[member[i]];
  }
}

int main(void) {
  static float arena[18];
  const int apart[] = {5, 0, 3, 3, 1, 2}, reaching[] = {5, 0, 11, 3, 1, 2};
  fill(arena, 18);
  settle(6, apart, arena, arena + 6, arena + 12);
  settle(6, reaching, arena, arena + 6, arena + 12);
  show(arena, sizeof arena);
}
