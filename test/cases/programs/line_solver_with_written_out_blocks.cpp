// Hundreds of accesses that differ only in constant subscripts. Each thread gets its own blocks.
// occurs: 1+ band_tile
#include "case.h"

static double (*band)[2][3][3];
#define THREE(F, r) F(r, 0) F(r, 1) F(r, 2)
#define ALL(F) THREE(F, 0) THREE(F, 1) THREE(F, 2)
#define BUILD(r, c) band[i][0][r][c] = grid[k][i][r] * grid[k][i][c], band[i][1][r][c] = 1 + r + c;
#define FOLD(r, c) band[i][1][r][c] -= 0.1 * band[i][0][r][0] * band[i - 1][1][c][r];
#define PIVOT(r, c) grid[k][i][r] -= 0.01 * band[i][1][r][c] * grid[k][i - 1][c];

// begin
void solve(int side, double (*grid)[8][3]) {
#pragma weave parallel(k) scratch(band)
  for (int k = 0; k < side; k++) {
    for (int i = 0; i < side; i++) { ALL(BUILD) }
    for (int i = 1; i < side; i++) { ALL(FOLD) ALL(PIVOT) ALL(FOLD) ALL(PIVOT) }
  }
}
// end

int main() {
  static double blocks[8][2][3][3], grid[8][8][3];
  band = blocks;
  for (auto &line : grid)
    for (auto &cell : line)
      for (double &value : cell) value = next_random() % 100 * 0.01;
  solve(8, grid);
  show(grid, sizeof grid);
}
