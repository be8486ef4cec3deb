// Both arrays stay on the device while a time loop swaps the vectors or members that hold them.
// occurs: 2 omp\s+target\s+teams
#include "case.h"
#include <utility>

struct Rod {
  int n;
  float *now, *next;
};

// begin
static void relax(int n, const std::vector<float> &from, std::vector<float> &to) {
  const float *const left = from.data();
  for (int i = 1; i < n - 1; i++) to[i] = left[i - 1] + from[i + 1] / 2;
}

static void vectors(int steps, int n, std::vector<float> &now, std::vector<float> &next) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    relax(n, now, next);
    now.swap(next);
  }
}

static void members(int steps, Rod *rod) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < rod->n - 1; i++) rod->next[i] = rod->now[i - 1] - rod->now[i + 1];
    std::swap(rod->now, rod->next);
  }
}
// end

int main() {
  for (int steps : {4, 3, 1, 0})
    for (int n : {300, 2}) {
      std::vector<float> a = floats(n), b = floats(n);
      vectors(steps, n, a, b);
      Rod rod = {n, a.data(), b.data()};
      members(steps, &rod);
      show(a), show(b), show(rod.now, n * sizeof(float));
    }
}
