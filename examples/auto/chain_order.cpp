// The cheapest way to bracket a chain of matrix products, by the length of the part.
#include "../harness.h"

#include <algorithm>
#include <climits>

void chain_order(int n, const int *sides, int *cost) {
#pragma weave auto
  for (int length = 1; length < n; length++)
    for (int i = 0; i < n - length; i++) {
      const int j = i + length;
      int best = INT_MAX;
      for (int k = i; k < j; k++)
        best = std::min(best, cost[i * n + k] + cost[(k + 1) * n + j] + sides[i] * sides[k + 1] * sides[j + 1]);
      cost[i * n + j] = best;
    }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 900);
  int *sides = random_ints(n + 1, 5), *cost = random_ints(n * n, 1);
  result(cost, sizeof(int) * n * n);
  while (timing()) chain_order(n, sides, cost);
}
