// The entries that the loop skips may be anything, so the range of the list is not that of the rows.
// refused: rows
void pick(int n, const int *at, float **rows, float *out) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++)
    if (i % 5) out[i] = rows[at[i]][0];
}
