// The city-block distance between each two of a set of points.
#include "../harness.h"

#include <cmath>

void distances(int n, int rank, const float *points, float *apart) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < rank; k++) sum += std::fabs(points[i * rank + k] - points[j * rank + k]);
      apart[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 1500), rank = size_argument(argc, argv, 2, 100);
  float *points = random_floats(n * rank), *apart = random_floats(n * n);
  result(apart, sizeof(float) * n * n);
  while (timing()) distances(n, rank, points, apart);
}
