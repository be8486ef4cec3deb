// The author has tiled by hand. No tile would run if the sizes that bound no modelled loop were taken to be 1.
// occurs: 1 \(double\)tile_n >= \d{2,4}\b
#include <stdio.h>

static int least(int a, int b) { return a < b ? a : b; }

// begin
void smooth(int n, int tile, const float *restrict in, float *restrict out) {
#pragma weave auto
  for (int top = 1; top < n - 1; top += tile)
    for (int left = 1; left < n - 1; left += tile)
      for (int y = top; y < least(n - 1, top + tile); y++)
        for (int x = left; x < least(n - 1, left + tile); x++) out[y * n + x] = in[(y - 1) * n + x] + in[y * n + x + 1];
}
// end

int main(void) {
  enum { Size = 200 };
  static float in[Size * Size], out[Size * Size];
  for (int i = 0; i < Size * Size; i++) in[i] = (float)(i % 13);
  smooth(Size, 3, in, out);
  double sum = 0;
  for (int i = 0; i < Size * Size; i++) sum += out[i] * (i % 7);
  printf("%g\n", sum);
}
