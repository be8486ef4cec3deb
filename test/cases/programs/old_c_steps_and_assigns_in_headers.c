// A pointer that an inner header steps, and scalars that later loops assign in their headers before they read them.
// occurs: 2 omp parallel
#include "case.h"

// begin
void darken(int h, int w, int *pixels) {
  int row, column, channel, *at;
#pragma weave parallel(row)
  for (at = pixels, row = 0; row < h; row++)
    for (column = 0; column < w; column++, at += 4)
      for (channel = 0; channel < 3; channel++) at[channel] = at[channel] / 2 + row;
}

int gather(int h, const int *restrict steps, const int *restrict in, int *restrict out) {
  int row, i, step, sum, scale;
#pragma weave parallel(row)
  for (row = 0; row < h; row++)
    if (in[row] > 20)
      for (i = 0, scale = row; (step = steps[i]) > 0; i++) out[row] += step * scale;
  for (sum = i = 0, scale = 3; (step = steps[i]) > 0; i++) sum += step * scale;
  return sum + step;
}
// end

int main(void) {
  int pixels[4 * 5 * 7], out[7] = {0}, steps[] = {3, 1, 4, 0};
  fill_int(pixels, 4 * 5 * 7, 100);
  darken(7, 5, pixels);
  printf("%d\n", gather(7, steps, pixels, out));
  show(pixels, sizeof pixels), show(out, sizeof out);
}
