// `next` and `patch` are parts of one table, so the pointers that the guard has read are not those that the loops follow.
// fallback
#include "case.h"

struct Patch {
  float *heat;
  int level;
};

static void chain(int n, const struct Patch *patch, struct Patch *next) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    next[i].heat = patch[i].heat + 4;
    for (int k = 0; k < 4; k++) patch[i].heat[k] += (float)i;
  }
}

int main(void) {
  static float arena[60];
  struct Patch patch[5];
  for (int i = 0; i < 5; i++) patch[i] = (struct Patch){arena + 10 * i, 0};
  chain(4, patch, patch + 1);
  show(arena, sizeof arena);
}
