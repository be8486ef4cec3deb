// In C++20 a constant that is shifted into the sign bit becomes negative.
// may-refuse
// fallback
#include "case.h"

long kernel(int n, int shift, float *out) {
  long mask = 0;
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
    mask = 255 << shift;
    out[i] = (float)mask;
  }
  return mask;
}

int main() {
  float out[9];
  for (int shift : {8, 24}) printf("%ld\n", kernel(9, shift, out));
}
