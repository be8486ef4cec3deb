// The loop of `norm` is spread over threads too, and `a`, which is read in two shapes, crosses once.
// crossings: 1 1
// occurs: 1+ reduction\(\+
#include "case.h"

static int norm(int n, const int *x) {
  int total = 0;
  for (int k = 0; k < n; k++) total += x[k] % 7;
  return total;
}

// begin
static void relax(int n, int steps, const int *a, int *x, int *norms) {
#pragma weave auto gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) x[i] += a[i * n + j] ^ t;
      x[i] %= a[i * n + i] + 1;
    }
    norms[t] = norm(n, x);
  }
}
// end

int main(void) {
  int a[40 * 40], x[40], norms[5];
  fill_int(a, 40 * 40, 100);
  fill_int(x, 40, 100);
  relax(40, 5, a, x, norms);
  show(x, sizeof x);
  show(norms, sizeof norms);
}
