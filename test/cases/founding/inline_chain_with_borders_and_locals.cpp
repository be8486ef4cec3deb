// A chain is inlined into a stencil, with locals, an unwritten border, and an array that the caller still gets.
// occurs: 0 vector
#include "case.h"

// begin
void smooth(int n, const float *in, float *seen, float *out) {
  std::vector<float> padded(n + 2, 0.5f);
#pragma weave inline
  for (int i = 0; i < n; i++) seen[i] = in[i] * 3;
#pragma weave inline
  for (int i = 0; i < n; i++) {
    const float half = seen[i] / 2;
    padded[i + 1] = half * half + i;
  }
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) out[i] = padded[i] + padded[i + 1] * padded[i + 2];
}
// end

int main() {
  for (int n : {0, 1, 2, 40}) {
    auto in = floats(n), seen = floats(n), out = floats(n);
    smooth(n, in.data(), seen.data(), out.data());
    show(seen), show(out);
  }
}
