// Since C++20 a signed left shift wraps, so `(i << 24) >> 24` is the low byte with its sign, and two iterations store to one element.
// may-refuse
// fallback
#include "case.h"

static void spread(int n, float *table) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) table[((i << 24) >> 24) + 128] = float(i);
}

int main() {
  std::vector<float> table(600);
  spread(400, table.data());
  show(table);
}
