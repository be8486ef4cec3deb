// Since C++14 a left shift may reach the sign bit, so `(i << 24) >> 24` extends the sign of a byte.
// std: c++17
// may-refuse
// fallback
#include "case.h"

void kernel(int n, const float *table, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    const int level = (i << 24) >> 24;
    out[i] = table[level + 128] > 0 ? __builtin_sqrtf(table[level + 128]) : 0;
  }
}

int main() {
  float out[256] = {};
  kernel(256, floats(256).data(), out);
  show(out, sizeof out);
}
