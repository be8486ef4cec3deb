// Three sweeps and a source row in a time loop are skewed, tiled and run by diagonals, in time.
// occurs: 1 for \(long diagonal
#include "case.h"

// begin
void step(int steps, int h, int w, float *a, float *b, float *c) {
#pragma weave skew(t, y, x) tile(t, y, x, 4, 8, 16) wavefront(to, yo) vectorize(xi)
  for (int t = 0; t < steps; t++) {
    for (int x = 0; x < w; x++)
      if (h > 0) a[x] = t;
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        b[y * w + x] = (a[(y - 1) * w + x] + a[(y + 1) * w + x] + a[y * w + x - 1] + a[y * w + x + 1]) / 4;
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) c[y * w + x] = b[y * w + x] + b[(y - 1) * w + x];
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) a[y * w + x] = c[y * w + x] - c[y * w + x + 1];
  }
}
// end

int main(void) {
  static float a[19 * 37], b[19 * 37], c[19 * 37];
  fill(a, 19 * 37), fill(b, 19 * 37), fill(c, 19 * 37);
  step(5, 19, 37, a, b, c), show(a, sizeof a), show(b, sizeof b), show(c, sizeof c);
}
