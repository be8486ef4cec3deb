// occurs: 3+ omp\s+parallel
#include "case.h"

#include <stdbool.h>

// begin
static bool stored_anyway(int n, const float *in, float *out) {
  bool ok = true;
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    out[i] = in[i] * 2;
    ok = ok && out[i] < 1.9f;
  }
  return ok;
}

static bool permitted(int n, const float *in) {
  bool any = false;
#pragma weave parallel(i) reassociate(any)
  for (int i = 0; i < n; i++) any = any || in[i] > 0.9f;
  return any;
}

static int without_skipping(int n, const float *in) {
  int ok = 1;
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) ok &= in[i] > -2;
  return ok;
}
// end

int main(void) {
  float in[200], out[200];
  fill(in, 200);
  for (int n = 0; n <= 200; n += 5) printf("%d %d %d\n", stored_anyway(n, in, out), permitted(n, in), without_skipping(n, in));
}
