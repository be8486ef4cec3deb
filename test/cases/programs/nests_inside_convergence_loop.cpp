// Data ends these loops, so they stay as they are, and the pragma goes to the nests inside.
// occurs: 3+ omp parallel
#include "case.h"
#include <algorithm>
#include <cmath>

int cells = 5000;
static void (*volatile report)(int) = [](int step) { printf("%d\n", step), cells -= 7; };

// begin
int relax(float *a, float *b, int n) {
  int step;
#pragma weave parallel(i) reassociate(change)
  for (step = 0; step < 100; step++) {
    float change = 0;
    for (int i = 1; i < n - 1; i++) {
      b[i] = (a[i - 1] + a[i + 1]) / 2;
      change = std::max(change, std::fabs(b[i] - a[i]));
    }
    std::swap(a, b);
    if (change < 0.5f) break;
  }
  return step;
}

void decay(float *a, float *b) {
#pragma weave auto
  {
    float left = 1;
    while (left > 0.1f) {
      for (int i = 0; i < cells; i++) b[i] = std::sin(a[i]) * left;
      report(cells);
      if (a[0] != b[0])
        for (int i = 0; i < cells; i++) a[i] += std::sin(b[i]);
      left /= 3;
    }
  }
}
// end

int main() {
  auto a = floats(5000), b = floats(5000);
  printf("%d\n", relax(a.data(), b.data(), 40));
  decay(a.data(), b.data());
  show(a), show(b);
}
