// The first row has to wait for the last, and every other row for the first, so nothing is left to fuse.
// refused: fuse overlap
#include "case.h"

void circulate(int n, float *cells, float *spare) {
#pragma weave fuse(spare.i, cells.i)
  {
    for (int i = 1; i < n; i++) spare[i] = cells[i == n - 1 ? 1 : i + 1];
    for (int i = 1; i < n; i++) cells[i] = spare[i] + cells[i - 1];
  }
}

int main() {
  auto cells = floats(9), spare = floats(9);
  circulate(9, cells.data(), spare.data());
  show(cells);
}
