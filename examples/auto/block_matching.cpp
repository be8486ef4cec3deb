// Stereo costs: for each pixel and shift, the absolute differences along a window of eight pixels.
#include "../harness.h"

#include <cstdlib>

void block_matching(int h, int w, int shifts, const int *left, const int *right, int *cost) {
#pragma weave auto
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int d = 0; d < shifts; d++) {
        int sum = 0;
        for (int k = 0; k < 8; k++)
          sum += std::abs(left[y * (w + 8) + x + k] - right[y * (w + shifts + 8) + x + d + k]);
        cost[(y * shifts + d) * w + x] = sum;
      }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 300), w = size_argument(argc, argv, 2, 640),
      shifts = size_argument(argc, argv, 3, 48);
  int *left = random_ints(h * (w + 8), 8), *right = random_ints(h * (w + shifts + 8), 8),
      *cost = random_ints(h * shifts * w, 8);
  result(cost, sizeof(int) * h * shifts * w);
  while (timing()) block_matching(h, w, shifts, left, right, cost);
}
