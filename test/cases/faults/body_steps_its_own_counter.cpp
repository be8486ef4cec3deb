// The body skips iterations by changing the counter.
// refused: changes
void skip_marked(int n, const int *marks, int *out) {
  #pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    if (marks[i]) i++;
    out[i] += 1;
  }
}
