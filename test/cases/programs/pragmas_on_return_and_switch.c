// A pragma stands before a `return` of a call, before a `switch`, and before OpenMP that a macro spells.
// with-openmp
// occurs: 4 LOOPWEAVE_PRAGMA\(omp parallel
#include "case.h"

#include <math.h>

#define OMP(words) _Pragma(#words)

static int sum(int n, const int *x) {
  int s = 0;
  for (int i = 0; i < n; i++) s += x[i];
  return s;
}

// begin
static int total(int n, const int *x) {
#pragma weave parallel(i)
  return sum(n, x);
}

static void change(int how, int n, int *x) {
#pragma weave parallel(i)
  switch (how) {
  case 0:
    for (int i = 0; i < n; i++) x[i] += 1;
    break;
  default:
    for (int i = 0; i < n; i++) x[i] *= 2;
  }
}

static void warp(int n, int threads, const float *m, const int *in, int *out) {
#pragma weave split(x, 8)
  OMP(omp parallel for num_threads(threads))
  for (int x = 0; x < n; x++) {
    const int u = (int)lroundf(m[0] * (float)x + m[1]);
    out[x] = u < 0 || u >= n ? 0 : in[u];
  }
  (void)threads;
}
// end

int main(void) {
  static int x[300], y[300];
  const float m[] = {1.5f, -20};
  fill_int(x, 300, 1000);
  change(0, 300, x), change(1, 300, x), warp(300, 2, m, x, y);
  printf("%d %d %d\n", total(300, x), total(0, x), total(300, y));
}
