// The update reads only what its own iteration has stored, so the cache needs no filling.
// occurs: 3+ out_cache\[\w+\] \+=
// occurs: 0 out_cache\[\w+\] = out\[
#include "case.h"

// begin
static void set_then_add(int n, const float *in, float *out) {
#pragma weave unroll(i, 3) cache(out, i)
  for (int i = 0; i < n; i++) {
    out[i] = in[i];
    out[i] += out[i] * 7;
  }
}
// end

int main(void) {
  float in[11], out[11];
  fill(in, 11);
  set_then_add(11, in, out);
  show(out, sizeof out);
}
