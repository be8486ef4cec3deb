// The test of the processor stands inside the user's `default(none)`.
// args: --dispatch avx2
#include "case.h"

void run(float *a, int n) {
  #pragma omp parallel default(none) shared(a, n)
  #pragma omp single
  {
    #pragma weave vectorize(i)
    for (int i = 0; i < n; i++) a[i] *= 2;
  }
}

int main() {
  std::vector<float> a = floats(40);
  run(a.data(), 40);
  show(a);
}
