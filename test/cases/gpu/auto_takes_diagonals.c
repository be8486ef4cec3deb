// No loop of a table is independent, but the points of each diagonal are.
// occurs: 1 omp\s+target\s+teams
// occurs: 1 for \(long diagonal
#include "case.h"

// begin
static void table(int h, int w, int *cost) {
#pragma weave auto gpu
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w; x++) cost[y * w + x] += (cost[(y - 1) * w + x] + cost[y * w + x - 1]) % 97;
}
// end

int main(void) {
  int cost[9 * 21];
  fill_int(cost, 9 * 21, 97);
  for (int h = 0; h < 10; h += 3) table(h, 21, cost);
  show(cost, sizeof cost);
}
