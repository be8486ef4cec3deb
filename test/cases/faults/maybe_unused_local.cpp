// A local that is declared anew keeps its [[maybe_unused]].
#include "case.h"

void run(float *a, int n) {
  #pragma weave unroll(i, 2)
  for (int i = 0; i < n; i++) {
    [[maybe_unused]] const float before = a[i];
    a[i] = 1;
  }
}

int main() {
  std::vector<float> a = floats(21);
  run(a.data(), 21);
  show(a);
}
