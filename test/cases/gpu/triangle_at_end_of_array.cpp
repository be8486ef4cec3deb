// The corners of the box around the elements lie outside the arrays, so the spans must be exact.
// occurs: 1 omp\s+target\s+teams
#include "case.h"

// begin
void upper(int n, const float *a, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - i; j++) out[i * n + j] = a[i * n + j] * 2;
}
// end

int main() {
  for (int n : {1, 2, 19}) {
    auto a = floats((n - 1) * n + 1), out = floats((n - 1) * n + 1);
    upper(n, a.data(), out.data());
    show(out);
  }
}
