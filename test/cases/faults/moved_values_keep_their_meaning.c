// Values that `inline` or a buffer takes out of the user's arrays.
// fallback
#include "case.h"

#include <stdlib.h>

// The stores to `first` still happen, but `second` no longer reads them, which shows if the two are one array.
static void inlined_and_kept(int n, const float *in, float *first, float *second) {
#pragma weave inline
  for (int i = 0; i < n; i++) first[i] = in[i];
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) second[i] += first[i];
}

// The border's 0 - 0 is +0.
static void zero_minus_counter(int n, const float *in, float *out) {
  float *t = calloc((size_t)n * n, sizeof *t);
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) t[i * n + j] = in[j];
#pragma weave compute_at(t.j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i * n + j] = t[i * n + j] - (float)i;
  free(t);
}

// `at` loses its only use, and the zero meets an unsigned comparison.
static void no_new_warning(int n, const int *in, int *out) {
  unsigned *t = calloc((size_t)n + 1, sizeof *t);
  for (int i = 0; i < n; i++)
    if (in[i] % 3 != 0) {
      const int at = i + 1;
      t[at] = (unsigned)in[i];
    }
#pragma weave compute_at(i)
  for (int i = 0; i < n; i++) out[i] = t[i] > (unsigned)in[i];
  free(t);
}

int main(void) {
  float in[25], a[25], b[25];
  int words[9], flags[9];
  fill(in, 25), fill(a, 25), fill(b, 25), fill_int(words, 9, 100);
  inlined_and_kept(25, in, a, b);
  inlined_and_kept(25, in, b, b);
  inlined_and_kept(25, a, a, b);
  show(a, sizeof a), show(b, sizeof b);
  zero_minus_counter(5, in, a);
  show(a, sizeof a);
  no_new_warning(9, words, flags);
  show(flags, sizeof flags);
}
