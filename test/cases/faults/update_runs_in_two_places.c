// The sum keeps the whole update before the tiles, whose own runs of it would start from the new values.
// refused: level
#include "case.h"

float raise(int n, const float *rain, float *level, float *slope) {
  float total = 0;
  for (int i = 0; i < n + 2; i++) {
    level[i] += rain[i];
    total += level[i];
  }
#pragma weave parallel(y) compute_at(y)
  for (int y = 0; y < n; y++) slope[y] = level[y + 2] - level[y];
  return total;
}

int main(void) {}
