// Data decides whether the counter skips a row, so the while has no fixed steps.
// refused: cannot schedule loop over 't'
void scale(int steps, int n, float *a) {
  int t = 0;
#pragma weave reorder(i, t)
  {
    while (t < steps) {
      for (int i = 0; i < n; i++) a[t * n + i] *= 2;
      if (a[t * n] > 0) t++;
      t++;
    }
  }
}
