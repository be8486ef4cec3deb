// Each lane has its own copy of a small array, and the copies of one element lie side by side.
// optimized
// occurs: 1+ float value_tile\[5\]\[16\]
// occurs: 0 value_tile\[16\]
#include "case.h"

// begin
void fluxes(int n, int fields, const float *restrict state, float *restrict out) {
  float value[5];
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    for (int field = 0; field < 5; field++) value[field] = state[field * fields + i] - state[field * fields + i + 1];
    out[i] = value[0] * value[1] / (2 + value[2] * value[2]) + value[3] * value[4];
  }
}
// end

int main(void) {
  float state[5 * 50], out[45];
  fill(state, 5 * 50);
  fluxes(45, 50, state, out);
  show(out, sizeof out);
}
