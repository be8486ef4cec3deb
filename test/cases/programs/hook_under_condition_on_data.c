// No test before the loop can tell whether this call happens.
// refused: report order harmless(report)
void report(int);

void scale(int n, float *a) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    a[i] *= 0.3f;
    if (a[i] > 1 || i == n - 1) report(i);
  }
}
