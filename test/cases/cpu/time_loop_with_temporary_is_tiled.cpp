// Two sweeps are skewed without being fused first, and the array between them is a temporary.
#include "case.h"

void diffuse(int steps, int n, float *u) {
  std::vector<float> next(n);
#pragma weave skew(t, i) tile(t, i, 3, 8) wavefront(to, io)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) next[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++) u[i] = next[i];
  }
}

void team(int n, const float *in, float *out, long long *count) {
  long long total = 0;
#pragma omp parallel
  {
#pragma weave tile(y, x, 2, 4)
#pragma omp for reduction(+ : total)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        out[y * n + x] += in[x];
        total += x;
      }
  }
  *count = total;
}

int main() {
  for (int n : {0, 2, 3, 37}) {
    auto u = floats(n), out = floats(n * n);
    long long count = 0;
    diffuse(7, n, u.data());
    team(n, u.data(), out.data(), &count);
    show(u), show(out), show(&count, sizeof count);
  }
}
