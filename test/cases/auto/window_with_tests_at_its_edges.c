// Compilers leave a loop scalar whose loads are tested against the ends of the row, so `auto` gives it lanes.
// occurs: 1+ \*\(const f32x\d+ \*\)\(cost_start
#include "case.h"

// begin
static void cheapest_paths(int height, int width, const float *step, float *cost) {
#pragma weave auto
  for (int y = 1; y < height; y++)
    for (int x = 0; x < width; x++) {
      float least = 1e9f;
      for (int at = x - 1; at <= x + 1; at++) {
        const float above = at >= 0 && at < width ? cost[(y - 1) * width + at] : 1e9f;
        if (above < least) least = above;
      }
      cost[y * width + x] = step[y * width + x] + least;
    }
}
// end

int main(void) {
  static float step[90 * 301], cost[90 * 301];
  fill(step, 90 * 301);
  cheapest_paths(90, 301, step, cost);
  show(cost, sizeof cost);
}
