// A hook may hide behind an early return, inside another condition, or in a pointer that is usually null.
// fallback
// occurs: 3 omp parallel
#include "case.h"

static int verbose;

static void trace(int i) {
  if (!verbose) return;
  printf("at %d\n", i);
}

// begin
void early_return(int n, float *restrict a) {
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++) {
    a[i] *= 0.3f;
    trace(i);
  }
}

void nested(int n, int level, float *restrict a) {
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++) {
    a[i] += 0.7f;
    if (level > 0)
      if (i % 2 == 0) printf("even %d\n", i);
  }
}

void callback(int n, float *restrict a, void (*progress)(int)) {
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++) {
    a[i] -= 0.1f;
    if (progress) progress(i);
  }
}
// end

int main(void) {
  float a[9];
  fill(a, 9);
  for (verbose = 0; verbose < 2; verbose++) {
    early_return(9, a);
    nested(9, verbose, a);
    callback(9, a, verbose ? trace : NULL);
    show(a, sizeof a);
  }
}
