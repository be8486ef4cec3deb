// Loops that step by 2 and by 8 touch the rest of a pair or a block, which fills a row whose length is a multiple.
// occurs: 3 omp parallel
#include "case.h"

// begin
static void butterflies(int h, int w, int pitch, float *o) {
#pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x += 2) {
      const float a = o[y * w + x], b = o[y * w + x + 1];
      o[y * w + x] = a + b, o[y * w + x + 1] = a - b;
    }
#pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x += 2) o[y * pitch + x + 1] += o[y * pitch + x];
}

static void turn_blocks(int h, int w, const float *a, float *o) {
#pragma weave parallel(by)
  for (int by = 0; by < h; by += 8)
    for (int bx = 0; bx < w; bx += 8)
      for (int u = 0; u < 8; u++)
        for (int v = 0; v < 8; v++) o[(by + u) * w + bx + v] = a[(by + v) * w + bx + u];
}
// end

int main(void) {
  static float arena[2 * 32 * 40];
  fill(arena, 2 * 32 * 40);
  butterflies(32, 40, 40, arena);
  turn_blocks(32, 40, arena, arena + 32 * 40);
  show(arena, sizeof arena);
}
