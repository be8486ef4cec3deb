// The entries that the loop skips may be anything, so the range of the list is not that of the rows.
// refused: rows lines table
void pick(int n, const int *at, float **rows, float *out) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++)
    if (i % 5) out[i] = rows[at[i]][0];
}

void pick_later(int n, const int *at, float **lines, float *out) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    const int line = at[i];
    if (i > 2) out[i] = lines[line][0];
  }
}

void pick_from_pairs(int n, const int *at, float **table, float *out) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) out[i] = table[at[2 * i]][0];
}
