// The guard reads a table of rows only once the sizes are those that the schedule assumed.
// fallback
// occurs: 1+ may_scan
#include "case.h"

#include <stdlib.h>

// begin
static void scale(int n, int m, float **out, float **in) {
#pragma weave assume(n >= 2) parallel(i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[i][j] = in[i][j] * 2;
}
// end

int main(void) {
  float cells[8][4];
  fill(cells[0], 32);
  float **rows = malloc(8 * sizeof *rows);
  for (int i = 0; i < 8; i++) rows[i] = cells[i];
  for (int n = -3; n <= 4; n++) {
    scale(n, 4, n > 0 ? rows : NULL, n > 0 ? rows + 4 : NULL);
    show(cells, sizeof cells);
  }
  free(rows);
}
