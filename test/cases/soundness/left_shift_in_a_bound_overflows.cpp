// A bound that extends the sign of a low byte is defined in C++20, and the new loops work it out without an overflow.
// may-refuse
// fallback
#include "case.h"

static void mark(long header, float *a) {
#pragma weave split(i, 8)
  for (int i = 0; i < (header << 56) >> 56; i++) a[i] = 1;
}

int main() {
  std::vector<float> a(600);
  mark(0x110, a.data());
  show(a);
}
