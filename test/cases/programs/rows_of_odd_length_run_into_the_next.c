// With an odd length, the last pair of a row ends in the next one, and the guard sends that call to the original loops.
// fallback
// occurs: 1 omp parallel
#include "case.h"

// begin
static void pairs(int h, int w, float *o) {
#pragma weave reverse(y) parallel(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x += 2) o[y * w + x + 1] += o[y * w + x];
}
// end

int main(void) {
  static float o[30 * 9 + 1];
  for (int w = 1; w <= 9; w++) fill(o, 30 * 9 + 1), pairs(30, w, o), show(o, sizeof o);
}
