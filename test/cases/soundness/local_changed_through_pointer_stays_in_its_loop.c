// Each iteration starts with its own `state`, which a helper changes.
// occurs: 1+ \bio\b
#include "case.h"

static int tap(const int *in, int i, int copy, int *to) {
  *to += 1;
  return in[i] * copy;
}

// begin
void run(int n, const int *in, int *out) {
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
    int state = 2;
    const int read = tap(in, i, state, &state);
    out[i] = read;
  }
}
// end

int main(void) {
  int in[9], out[9];
  fill_int(in, 9, 100);
  run(9, in, out);
  show(out, sizeof out);
}
