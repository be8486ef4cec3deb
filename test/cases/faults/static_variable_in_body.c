// Each copy of the body would count by itself.
// refused: calls static
void number(int n, int *out) {
  #pragma split(i, 4) unroll(ii)
  for (int i = 0; i < n; i++) {
    static int calls;
    out[i] = calls++;
  }
}
