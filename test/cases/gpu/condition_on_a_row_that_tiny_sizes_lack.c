// The row under a condition on data exists wherever there are two rows. The guard leaves smaller sizes to the original.
// fallback
// crossings: 1 1
// occurs: 2 omp\s+target\s+teams
#include "case.h"

// begin
static void flow(int steps, int h, int w, const int *open, float *cells) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int x = 0; x < w; x++)
      if (open[x] && cells[(h - 2) * w + x] > 0) cells[(h - 2) * w + x] -= 0.5f;
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) cells[y * w + x] *= 1.1f;
  }
}
// end

int main(void) {
  int open[9] = {0};
  float cells[7 * 9];
  fill(cells, 7 * 9);
  flow(3, 1, 9, open, cells);
  fill_int(open, 9, 2);
  flow(3, 7, 9, open, cells);
  show(cells, sizeof cells);
}
