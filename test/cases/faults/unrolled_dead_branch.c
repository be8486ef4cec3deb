// No compiler may warn of a division, a shift or a subscript in a branch that one unrolled copy never takes.
#include "case.h"

void run(const unsigned *in, unsigned *out, int n) {
  const unsigned weight[4] = {1, 2, 3, 4};
  #pragma weave unroll(k)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 4; k++) out[i] += k ? in[i] / k + (in[i] << (32 - 8 * k)) + weight[k - 1] : 0;
}

int main(void) {
  unsigned in[20], out[20] = {0};
  fill_int((int *)in, 20, 1000);
  run(in, out, 20);
  show(out, sizeof out);
}
