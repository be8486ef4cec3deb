// With short rows the producer never runs, and its buffer's extent is negative. The second buffer belongs to a team, so
// its pitch is unknown outside the parallel loop.
// occurs: 1+ kept_(ring|tile)\[
// occurs: 1+ tmp_(ring|tile)\[
#include "case.h"

#include <stdlib.h>

// begin
static void inner_columns(int n, int m, int p, float *kept, float *out) {
  for (int i = 0; i < n; i++)
    for (int j = 2; j < m - 1; j++)
      for (int l = 0; l < p; l++) kept[(i * m + j) * p + l] = (float)(i + j * l);
#pragma weave parallel(i) compute_at(i)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < p; l++) out[(i * m + j) * p + l] = kept[(i * m + j) * p + l] + kept[((i - 1) * m + j) * p + l];
}

static void first_column(int n, int m, int p, float *out) {
  float *tmp = malloc(sizeof *tmp * (n + 1) * (2 * m + 1) * p);
  for (int i = 0; i < n + 1; i++)
    for (int j = 0; j < m + 1; j++)
      for (int l = 0; l < p; l++) tmp[(i * (2 * m + 1) + j) * p + l] = (float)(i * j - l);
#pragma weave parallel(i) compute_at(i) assume(m > 0 && p > 0)
  for (int i = 0; i < n; i++) {
    float sum = tmp[(i * (2 * m + 1) + m / 3) * p];
    for (int j = 0; j < m + 1; j++)
      for (int l = 0; l < p; l++) sum += tmp[((i + 1) * (2 * m + 1) + j) * p + l];
    out[i] = sum;
  }
  free(tmp);
}
// end

int main(void) {
  for (int m = 1; m < 7; m++) {
    float kept[3 * 6 * 4], out[3 * 6 * 4];
    fill(kept, 3 * 6 * 4), fill(out, 3 * 6 * 4);
    inner_columns(3, m, 4, kept, out);
    show(kept, sizeof kept), show(out, sizeof out);
    first_column(3, m, 4, out);
    show(out, sizeof out);
  }
}
