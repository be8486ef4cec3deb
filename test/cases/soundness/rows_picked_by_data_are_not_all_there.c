// A `short` can pick thousands of rows, and the table has two. The guard reads only the addresses that the list names.
// occurs: 1 omp for
#include "case.h"

// begin
static void add(int n, int m, const short *restrict list, const int *restrict in, int *const *table) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++)
    for (int d = 0; d < m; d++) table[list[i]][d] += in[i];
}
// end

int main(void) {
  int first[3] = {0}, second[3] = {0};
  int *const table[] = {first, second};
  const short list[] = {1, 0, 1, 1, 0};
  const int in[] = {1, 20, 300, 4000, 50000};
  add(5, 3, list, in, table);
  add(0, 3, NULL, NULL, NULL);
  add(5, 0, NULL, NULL, NULL);
  show(first, sizeof first), show(second, sizeof second);
}
