// The original shifts only if the count is not negative.
// fallback
#include "case.h"

static void place(int *out, int n, int level) {
#pragma weave parallel
  for (int i = 0; i < n; i++)
    if (level >= 0) out[i + (1 << level)] = i;
}

int main(void) {
  int out[32] = {0};
  place(out, 9, 3);
  place(out, 9, -1);
  show(out, sizeof out);
}
