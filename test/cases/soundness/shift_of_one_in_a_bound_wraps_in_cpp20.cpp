// In C++20 a loop up to `1 << 31` has no iteration.
// fallback
#include "case.h"

void kernel(int n, int bits, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n && i < (1 << bits); i++) out[i] = 1;
}

int main() {
  for (int bits : {2, 31}) {
    float out[9] = {};
    kernel(9, bits, out);
    show(out, sizeof out);
  }
}
