// The guard would have to read each row's address that a `short` can pick, and the table has two.
// refused: rows table
void run(int n, int m, const short *restrict list, const int *restrict in, int *const *table) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++)
    for (int d = 0; d < m; d++) table[list[i]][d] += in[i];
}
