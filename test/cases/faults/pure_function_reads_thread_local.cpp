// A `pure` function may read a variable of which new threads would have their own.
// refused: gain
#include "case.h"

static thread_local float gain = 1;
__attribute__((pure)) static float scaled(float x) { return x * gain; }

void run(float *a, int n) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) a[i] = scaled(a[i]);
}

int main() {
  std::vector<float> a = floats(1000);
  gain = 3;
  run(a.data(), 1000);
  show(a);
}
