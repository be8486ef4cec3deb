// Each thread gets a row of its own, and the caller still finds the last one in the array.
// occurs: 1 omp parallel
// occurs: 1+ row_tile\[
#include "case.h"

enum { Most = 19 };
static float table[Most * Most], last[Most];

// begin
static void mirror(int n, float *m, float *row) {
#pragma weave privatize(row) parallel(y)
  for (int y = 0; y < n; y++) {
    for (int x = 0; x < n; x++) row[x] = 3 * m[y * n + x];
    for (int x = 0; x < n; x++) m[y * n + x] = row[n - 1 - x];
  }
}
// end

int main(void) {
  for (int n = 0; n <= Most; n += 1 + n / 2) {
    fill(table, Most * Most), fill(last, Most);
    mirror(n, table, last);
    show(table, sizeof table), show(last, sizeof last);
  }
}
