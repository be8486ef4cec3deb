// A constant that is stored from braces is not multiplied there, where that would narrow it.
// may-refuse
#include "case.h"

void kernel(int n, const float *__restrict a, float *__restrict t, float *__restrict out) {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = {3};
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + a[i];
  }
}

int main() {
  std::vector<float> a = floats(20), t(20), out(20);
  kernel(20, a.data(), t.data(), out.data());
  show(out);
}
