// Erosion and then dilation, each over a cross of five pixels.
#include "../harness.h"

#include <algorithm>
#include <vector>

void opening(int h, int w, const int *in, int *out) {
  std::vector<int> eroded(h * w);
#pragma weave auto
  {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) {
        const int at = y * w + x;
        eroded[at] = std::min(std::min(std::min(in[at - 1], in[at + 1]), std::min(in[at - w], in[at + w])), in[at]);
      }
    for (int y = 2; y < h - 2; y++)
      for (int x = 2; x < w - 2; x++) {
        const int at = y * w + x;
        out[at] = std::max(std::max(std::max(eroded[at - 1], eroded[at + 1]), std::max(eroded[at - w], eroded[at + w])),
                           eroded[at]);
      }
  }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 2500), w = size_argument(argc, argv, 2, 3000);
  int *in = random_ints(h * w, 8), *out = random_ints(h * w, 8);
  result(out, sizeof(int) * h * w);
  while (timing()) opening(h, w, in, out);
}
