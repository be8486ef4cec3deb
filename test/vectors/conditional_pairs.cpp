// Under `omp simd` alone, Clang at -O1 loads both halves of a cached pair before the second is stored.
// RUN: %loopweave %s -o %t.cpp --fallback=abort -- -fopenmp && grep -c 'simd safelen' %t.cpp
// RUN: %clangxx -w %s -o %t.plain && %clangxx -O1 -fopenmp %t.cpp -o %t.woven
// RUN: diff <(%t.plain) <(%t.woven)
#include <algorithm>
#include <cstdio>
#include <vector>

__attribute__((noinline)) void shift(int n, int p, const float *__restrict in, double *__restrict out) {
  std::vector<double> rows((n + 2) * n);
#pragma weave fuse reorder(j, i) vectorize(i) unroll(j, 2) cache(rows, j)
  {
    for (int i = 1; i < n + 2; i++)
      for (int j = 0; j < n; j++) rows[(i - 1) * n + j] = in[i * n + std::clamp(j + p, 0, n - 1)];
#pragma omp parallel for
    for (int i = 0; i < n - 1; i++)
      for (int j = n - 1; j >= 0; j--) out[i * n + j] = rows[(i + 3) * n + j];
  }
}

int main() {
  for (int n = 3; n < 12; n++) {
    std::vector<float> in((n + 2) * n);
    std::vector<double> out(n * n);
    for (int i = 0; i < (n + 2) * n; i++) in[i] = static_cast<float>(i + 1);
    shift(n, 1, in.data(), out.data());
    for (const double value : out) std::printf("%g\n", value);
  }
}
