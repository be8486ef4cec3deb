// Partial results would turn a 5 that no iteration replaces into 1.
// refused: seen
int any_marked(int n, const int *restrict wanted, const int *restrict marked) {
  int seen = 5;
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++)
    if (wanted[i]) seen = seen || marked[i];
  return seen;
}
