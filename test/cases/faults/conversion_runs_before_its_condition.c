// No row is valid, so the original never converts `limit`.
#include "case.h"

static void add(float *out, const int *valid, int n, const float limit) {
#pragma weave reorder(x, y)
  for (int y = 0; y < n; y++) {
    if (!valid[y]) continue;
    const int whole = (int)limit;
    for (int x = 0; x < 8; x++) out[y * 8 + x] += whole;
  }
}

int main(void) {
  float out[72] = {0};
  const int valid[9] = {0};
  add(out, valid, 9, 1e30f);
  show(out, sizeof out);
}
