// The diagonals of a wavefront stay on the host, and so does a time loop each step of which has a reduction of its own.
// occurs: 3 omp\s+target\s+teams
// occurs: 1 reduction\s*\(\s*\+
#include "case.h"

// begin
static void sweep(int n, float *a) {
#pragma weave wavefront(i, j) gpu
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) a[i * n + j] = 0.5f * (a[(i - 1) * n + j] + a[i * n + j - 1]);
}

static int relax(int steps, int n, float *a) {
  int positive = -1;
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    positive = 0;
    for (int i = 0; i < n; i++) positive += a[i] > 0;
    for (int i = 0; i < n; i++) a[i] -= 0.01f * (float)positive;
  }
  return positive;
}
// end

int main(void) {
  static float a[19 * 19];
  for (int n = 0; n < 20; n += 19) {
    fill(a, 19 * 19);
    sweep(n, a);
    printf("%d %d\n", relax(0, n, a), relax(3, 2 * n, a));
    show(a, sizeof a);
  }
}
