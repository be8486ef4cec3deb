// A pointer from before the region leads to the outer array, and not to the thread's copy.
// may-refuse
// with-openmp
#include "case.h"

void run(const float *in, float *out) {
  std::vector<float> row(9, 1.f);
  const float *start = row.data();
  #pragma weave vectorize(j)
  #pragma omp parallel for firstprivate(row)
  for (int i = 0; i < 9; i++) {
    for (int j = 0; j < 9; j++) row[j] = in[i * 9 + j];
    for (int j = 0; j < 9; j++) out[i * 9 + j] = row[8 - j] + start[j];
  }
}

int main() {
  std::vector<float> in = floats(81), out(81);
  run(in.data(), out.data());
  show(out);
}
