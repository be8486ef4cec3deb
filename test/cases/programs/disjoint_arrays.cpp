// `disjoint` stands in for a test that cannot be made, and leaves the tests of other pairs.
// fallback
// trace: (PC){8}PPPPCCCC
#include "case.h"

void pair(int n, const int *member, const float *weight, float *load, float *out) {
  #pragma weave disjoint(weight, load) disjoint(weight, out) fuse
  {
    for (int i = 0; i < n; i++) load[i] = probe('P', load[i] * 0.3f + 1);
    for (int i = 0; i < n; i++) out[i] = probe('C', load[i] * weight[member[i]]);
  }
}

void alone(int n, const int *member, const float *weight, float *load, float *out) {
  #pragma weave disjoint(weight) fuse
  {
    for (int i = 0; i < n; i++) load[i] = probe('P', load[i] * 0.3f + 1);
    for (int i = 0; i < n; i++) out[i] = probe('C', load[i] * weight[member[i]]);
  }
}

int main() {
  auto member = ints(4, 9);
  auto weight = floats(9), load = floats(5), out = floats(4);
  pair(4, member.data(), weight.data(), load.data(), out.data());
  alone(4, member.data(), weight.data(), load.data(), out.data());
  alone(4, member.data(), weight.data(), load.data(), load.data() + 1);
  show(load);
  show(out);
}
