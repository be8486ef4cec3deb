// `private` gives each thread a new object, also where the loop only reads it.
// may-refuse
// with-openmp
#include "case.h"

struct Options { float gain = 1; };

void run(float *a, int n) {
  Options options;
  options.gain = 5;
  #pragma weave vectorize(j)
  #pragma omp parallel for private(options)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] *= options.gain;
}

int main() {
  std::vector<float> a = floats(81);
  run(a.data(), 9);
  show(a);
}
