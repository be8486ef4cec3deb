// The reads skip the ends of each cell. With those gaps filled, they still stay inside their row, so the guard passes.
// occurs: 1+ omp for
#include "case.h"

enum { Depth = 8 };

// begin
static void splat(int h, int w, const float *restrict in, float *restrict grid, float *restrict out) {
#pragma weave parallel(out.y)
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) grid[(y * w + x) * Depth + (int)(in[y * w + x] * in[y * w + x])] += 1;
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        for (int z = 2; z < Depth - 2; z++) {
          const int at = (y * w + x) * Depth + z;
          out[at] = grid[at - 2] - grid[at + 2];
          grid[at] = out[at];
        }
  }
}
// end

int main(void) {
  static float in[7 * 9], grid[7 * 9 * Depth], out[7 * 9 * Depth];
  for (int i = 0; i < 7 * 9; i++) in[i] = (float)(i % 11) / 4;
  splat(7, 9, in, grid, out);
  show(grid, sizeof grid), show(out, sizeof out);
}
