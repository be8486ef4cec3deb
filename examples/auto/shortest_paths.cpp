// Shortest paths between all pairs of nodes, by Floyd and Warshall's algorithm.
#include "../harness.h"

#include <algorithm>

void shortest_paths(int n, int *distance) {
#pragma weave auto
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        distance[i * n + j] = std::min(distance[i * n + j], distance[i * n + k] + distance[k * n + j]);
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 1000);
  int *distance = random_ints(n * n, 16);
  result(distance, sizeof(int) * n * n);
  while (timing()) shortest_paths(n, distance);
}
