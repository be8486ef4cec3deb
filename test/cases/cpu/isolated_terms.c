// The terms that need only finished blocks run first and on lanes: those at the start of a sum, or in its middle.
// occurs: 2+ for \(int ii_edge
// occurs: 2+ simd
#include "case.h"

enum { Most = 27 };
static float lower[Most * Most], right[Most * Most];
static int best[Most * Most];

// begin
static void solve(int n, const float *l, float *b) {
#pragma weave tile(i, j, 4, 8) isolate(k, jo) reorder(k, ji) vectorize(ji)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < i; k++) b[i * n + j] -= l[i * n + k] * b[k * n + j];
      b[i * n + j] /= 4;
    }
}

static void intervals(int n, int *t) {
#pragma weave tile(i, j, 4, 4) isolate(k, jo) reorder(k, ji) vectorize(ji)
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i; k < j; k++)
        if (t[i * n + k] + t[(k + 1) * n + j] < t[i * n + j]) t[i * n + j] = t[i * n + k] + t[(k + 1) * n + j];
}
// end

int main(void) {
  const int sizes[] = {0, 1, 4, 9, 16, Most};
  for (int index = 0; index < 6; index++) {
    fill(lower, Most * Most), fill(right, Most * Most), fill_int(best, Most * Most, 1000);
    for (int i = 0; i < sizes[index]; i++)
      for (int j = i; j < sizes[index]; j++) best[i * sizes[index] + j] += 500 * (j - i);
    solve(sizes[index], lower, right);
    intervals(sizes[index], best);
    show(right, sizeof right), show(best, sizeof best);
  }
}
