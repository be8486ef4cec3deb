// The diagonal of each row is the first element of the next.
// refused: packed
void sums(int n, const float *restrict x, float *restrict packed) {
#pragma weave parallel(i)
  for (int i = 1; i < n; i++)
    for (int j = 0; j <= i; j++) packed[i * (i - 1) / 2 + j] = x[i] + x[j];
}
