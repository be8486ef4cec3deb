// Heat in a material whose conductivity varies: fluxes through the faces, then the cells, for many steps.
#include "../harness.h"

#include <vector>

void conduction(int steps, int n, const float *conductivity, float *heat) {
  std::vector<float> east(n * n), south(n * n);
#pragma weave auto
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < n - 1; y++)
      for (int x = 0; x < n - 1; x++) {
        east[y * n + x] = conductivity[y * n + x] * (heat[y * n + x + 1] - heat[y * n + x]);
        south[y * n + x] = conductivity[y * n + x] * (heat[(y + 1) * n + x] - heat[y * n + x]);
      }
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        heat[y * n + x] += 0.1f * (east[y * n + x] - east[y * n + x - 1] + south[y * n + x] - south[(y - 1) * n + x]);
  }
}

int main(int argc, char **argv) {
  int steps = size_argument(argc, argv, 1, 16), n = size_argument(argc, argv, 2, 2000);
  float *conductivity = random_floats(n * n), *heat = random_floats(n * n);
  result(heat, sizeof(float) * n * n);
  while (timing()) conduction(steps, n, conductivity, heat);
}
