void shift(int g[8][8]) {
#pragma weave reorder(x, y)
  for (int y = 1; y < 8; y++)
    for (int x = 0; x < 7; x++)
      /* é😀 */ g[y][x] = g[y - 1][x + 1];
}
