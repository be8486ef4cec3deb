// The original returns before it looks at a row.
// fallback
#include "case.h"

static void spread(float **rows, const float *value, int n) {
#pragma weave parallel(y)
  {
    if (!rows) return;
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) rows[y][x] = value[x];
  }
}

int main(void) {
  float value[2], cells[2][2], *rows[] = {cells[0], cells[1]};
  fill(value, 2);
  spread(rows, value, 2);
  spread(NULL, value, 2);
  show(cells, sizeof cells);
}
