// What the program has mapped itself is not copied.
// occurs: 0 (enter|exit)\s+data
#include "case.h"

// begin
void shift(int n, const float *a, float *out) {
#pragma weave gpu resident(a, out)
  for (int i = 1; i < n; i++) out[i] = a[i - 1] + 1;
}
// end

int main() {
  const int n = 70;
  auto as = floats(n), outs = floats(n);
  float *a = as.data(), *out = outs.data();
#pragma omp target data map(to : a[0 : n]) map(tofrom : out[0 : n])
  shift(n, a, out);
  show(outs);
}
