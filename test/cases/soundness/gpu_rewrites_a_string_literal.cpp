// The text of a string is no expression: `"v.size()"` keeps its letters in a kernel.
#include "case.h"

static void spell(int n, const std::vector<float> &v, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = v[i] + "v.size()"[i % 8];
}

int main() {
  std::vector<float> out(20);
  spell(20, floats(20), out.data());
  show(out);
}
