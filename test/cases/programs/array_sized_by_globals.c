// The sizes of a variable-length array are those that it was declared with, whatever has become of the variables.
// occurs: 1+ omp simd
#include "case.h"

static int rows = 5, columns = 9;

// begin
static void smooth(float *grid) {
  float work[rows + 2][columns + 2][2];
  rows--, columns--;
#pragma weave vectorize(x)
  {
    for (int y = 1; y <= rows; y++)
      for (int x = 1; x <= columns; x++) work[y][x][1] = grid[y * 12 + x - 1] + grid[y * 12 + x + 1];
    for (int y = 1; y <= rows; y++)
      for (int x = 1; x <= columns; x++) grid[y * 12 + x] = work[y][x][1] / 2;
  }
}
// end

int main(void) {
  static float grid[7 * 12];
  fill(grid, 7 * 12);
  smooth(grid);
  smooth(grid);
  show(grid, sizeof grid);
}
