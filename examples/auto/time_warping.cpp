// Dynamic time warping: the cheapest alignment of each pair of prefixes of two signals.
#include "../harness.h"

#include <algorithm>

void time_warping(int m, int n, const float *s, const float *t, float *cost) {
#pragma weave auto
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++) {
      float best = std::min(cost[(i - 1) * n + j - 1], std::min(cost[(i - 1) * n + j], cost[i * n + j - 1]));
      cost[i * n + j] = best + (s[i] - t[j]) * (s[i] - t[j]);
    }
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 4000), n = size_argument(argc, argv, 2, 4000);
  float *s = random_floats(m), *t = random_floats(n), *cost = random_floats(m * n);
  result(cost, sizeof(float) * m * n);
  while (timing()) time_warping(m, n, s, t, cost);
}
