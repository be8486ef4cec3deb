// The new loops serve a halo of one or more. Calls that are safe with less have next to nothing to do.
// fallback
// occurs: 0 halo <= -1
// occurs: 2 for \(int x = halo; x < w - halo; x\+\+\) \{
#include "case.h"

// begin
void relax(int w, int h, int halo, float *restrict u, float *restrict old) {
#pragma weave split(y, 8) parallel(yo) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) old[y * w + x] = u[y * w + x];
#pragma weave compute_at(old.yi) vectorize(x)
  for (int y = halo; y < h - halo; y++)
    for (int x = halo; x < w - halo; x++)
      u[y * w + x] = (old[y * w + x + 1] + old[y * w + x - 1] + old[(y + 1) * w + x] + old[(y - 1) * w + x]) / 4;
}
// end

int main(void) {
  static const int calls[][3] = {{19, 30, 1}, {19, 30, 3}, {2, 2, 1}, {0, 5, 0}, {19, 0, 0}};
  float u[19 * 30], old[19 * 30];
  fill(u, 19 * 30), fill(old, 19 * 30);
  for (int call = 0; call < 5; call++) {
    relax(calls[call][0], calls[call][1], calls[call][2], u, old);
    show(u, sizeof u), show(old, sizeof old);
  }
}
