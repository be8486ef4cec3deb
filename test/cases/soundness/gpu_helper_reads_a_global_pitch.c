// A helper that stays a call has a global in a subscript.
// refused: gpu call
#include <stdio.h>
typedef struct { float x, y; } Vec;
static int width;
static Vec load(const float *a, int y, int x) { return (Vec){a[y * width + x], 1}; }
void copy(int h, int w, const float *in, float *out) {
#pragma weave gpu
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = load(in, y, x).x;
}
int main(void) {
  float in[6] = {1, 2, 3, 4, 5, 6}, out[6];
  width = 3;
  copy(2, 3, in, out);
  for (int i = 0; i < 6; i++) printf("%g\n", out[i]);
}
