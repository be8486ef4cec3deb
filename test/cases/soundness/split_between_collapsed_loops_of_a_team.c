// `ii` would stand between two `omp for` loops, which OpenMP does not allow.
// refused: between collapses
void number(int rows, int *a) {
#pragma weave split(i, 3)
#pragma omp for collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < 12; j++) a[i * 12 + j] = j;
}
