// Clang 22 works out a remainder that all lanes share only if the first lane is on, so the output has none.
// optimized
// occurs: 0 %\s*n
#include "case.h"

// begin
__attribute__((noinline)) static void next_row(int n, const float *mask, const float *in, float *out) {
#pragma weave vectorize(j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 16; j++)
      if (mask[j] > 0) out[i * 16 + j] = in[(i + 1) % n * 16 + j] / 3;
}
// end

int main(void) {
  static float mask[16], in[5 * 16], out[5 * 16];
  fill(in, 5 * 16);
  for (int j = 0; j < 16; j++) mask[j] = (float)(j % 4);
  for (volatile int n = 4; n < 6; n++) next_row(n, mask, in, out);
  show(out, sizeof out);
}
