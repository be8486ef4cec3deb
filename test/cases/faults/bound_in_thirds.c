// The producer's last row is a third of the tile's, by formulas that differ by less than one from piece to piece.
// occurs: 1+ tmp_(ring|tile)\[
#include "case.h"

#include <stdlib.h>

// begin
static void every_third_row(int n, int *out) {
  int *tmp = calloc((size_t)(n + 2) * (n + 2), sizeof *tmp);
  for (int i = 0; i < n + 2; i += 3)
    for (int j = 0; j < n + 2; j++) tmp[i * (n + 2) + j] = i * 100 + j;
#pragma fuse split(4) compute_at
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n + 2; j++)
      out[i * (n + 2) + j] =
          1000 * tmp[(i + 1) * (n + 2) + (j + 1 > n + 1 ? n + 1 : j + 1)] + tmp[(i + 2) * (n + 2) + j - 1];
  free(tmp);
}
// end

int main(void) {
  for (int n = 0; n < 10; n++) {
    int out[121] = {0};
    every_third_row(n, out);
    show(out, sizeof out);
  }
}
