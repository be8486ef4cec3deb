// Without SSE4.2, GCC 12 cannot combine a comparison of doubles with a mask that it knows.
// occurs: 1+ loopweave_mask_i64x2
#include "case.h"

static inline float scaled(float x) { return x * 3; }

// begin
static void upper(int n, const double _Complex *a, const double *b, double *out) {
#pragma weave split(j, 2) parallel(jo) vectorize(ji) unroll(i, 4)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      out[i * n + j] += (scaled(__real__ a[i * n + j]) > b[i * n + j] ? scaled(__real__ a[i * n + j]) : b[i * n + j]) + 1;
}
// end

int main(void) {
  static double _Complex a[169];
  static double b[169], out[169];
  for (int i = 0; i < 169; i++) a[i] = next_random() % 100, b[i] = next_random() % 100;
  for (int n = 0; n <= 13; n++) upper(n, a, b, out);
  show(out, sizeof out);
}
