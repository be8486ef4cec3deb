// Patches of an image, under a test that keeps them inside it. The image lies right before its patches.
// occurs: 2+ parallel
#include "case.h"

static int inside(int a, int size) { return (unsigned)a < (unsigned)size; }

// begin
void unfold(int planes, int h, int w, int k, int stride, int pad, const float *image, float *patches) {
  int oh = (h + 2 * pad - k) / stride + 1, ow = (w + 2 * pad - k) / stride + 1;
#pragma weave parallel(p)
  for (int p = 0; p < planes; p++)
    for (int ky = 0; ky < k; ky++)
      for (int y = 0; y < oh; y++)
        for (int x = 0; x < ow; x++) {
          int row = y * stride + ky - pad, column = x * stride - pad;
          patches[((p * k + ky) * oh + y) * ow + x] =
              inside(row, h) && inside(column, w) ? image[(p * h + row) * w + column] : 0;
        }
}

void fold(int planes, int h, int w, int k, int stride, int pad, float *image, const float *patches) {
  int oh = (h + 2 * pad - k) / stride + 1, ow = (w + 2 * pad - k) / stride + 1;
#pragma weave parallel(p)
  for (int p = 0; p < planes; p++)
    for (int ky = 0; ky < k; ky++)
      for (int y = 0; y < oh; y++)
        for (int x = 0; x < ow; x++) {
          int row = y * stride + ky - pad, column = x * stride - pad;
          if (row < 0 || column < 0 || row >= h || column >= w) continue;
          image[(p * h + row) * w + column] += patches[((p * k + ky) * oh + y) * ow + x];
        }
}
// end

int main(void) {
  static float arena[4 * 7 * 9 * 5];
  for (int stride = 1; stride < 4; stride++) {
    fill(arena, 4 * 7 * 9);
    unfold(4, 7, 9, 3, stride, 1, arena, arena + 4 * 7 * 9);
    fold(4, 7, 9, 3, stride, 1, arena, arena + 4 * 7 * 9);
    show(arena, sizeof arena);
  }
}
