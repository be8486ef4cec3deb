// Inputs that overlap, and one array as both input and output, share their memory on the device.
// occurs: 1 omp\s+target\s+teams
#include "case.h"

// begin
void add(int n, const float *a, const float *b, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = a[i] + b[i + 2];
}
// end

int main() {
  for (int n : {0, 1, 50}) {
    auto a = floats(n + 5), b = floats(n + 2), out = floats(n);
    add(n, a.data(), a.data() + 3, out.data());
    add(n, out.data(), b.data(), out.data());
    show(out);
  }
}
