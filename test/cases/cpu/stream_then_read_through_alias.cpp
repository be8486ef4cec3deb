// A streamed store is held back to the end of its line, so a later read through another pointer must not overlap it.
// fallback
#include "case.h"

void twice(int n, const float *in, float *out, float *later) {
#pragma weave vectorize(i) stream(out)
  for (int i = 0; i < n; i++) {
    out[i] = in[i] + 1;
    later[i] = in[i];
  }
}

int main() {
  auto in = floats(100), out = floats(100), later = floats(100);
  twice(100, in.data(), out.data(), later.data());
  show(out), show(later);
  twice(100, out.data(), out.data(), later.data());
  show(out), show(later);
}
