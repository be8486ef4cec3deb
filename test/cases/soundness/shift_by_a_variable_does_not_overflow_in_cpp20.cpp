// A `long` that C++20 lets wrap when it is shifted by a variable causes no overflow in the guard.
// fallback
#include "case.h"

void kernel(int n, int shift, const float *in, float *out) {
  const long size = n + 4L;
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++)
    if (i < (size << shift)) out[i] = in[i];
}

int main() {
  for (int shift : {1, 61}) {
    float out[20] = {};
    kernel(20, shift, floats(20).data(), out);
    show(out, sizeof out);
  }
}
