// A loop that stores a constant and multiplies it later still runs on vectors, which its running sum needs.
#include "case.h"

static void weigh(int n, const float *restrict a, float *restrict t, float *restrict out, const int *restrict counts,
                  int *restrict ends) {
  int sum = 0;
#pragma weave fuse vectorize(i)
  {
    for (int i = 0; i < n; i++) t[i] = 0.3f;
    for (int i = 0; i < n; i++) {
      sum += counts[i];
      ends[i] = sum;
      out[i] = t[i] * 0.7f + a[i];
    }
  }
}

int main(void) {
  static float a[41], t[41], out[41];
  static int counts[41], ends[41];
  fill(a, 41);
  fill_int(counts, 41, 100);
  weigh(41, a, t, out, counts, ends);
  show(out, sizeof out);
  show(ends, sizeof ends);
}
