// A store of a pointer may change the table of rows that the guard has read, so the guard has to compare the two.
// fallback
#include "case.h"

static void advance(int n, float **rows, float **next, float *shared) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    next[i] = shared;
    for (int k = 0; k < 4; k++) rows[i][k] = rows[i][k] / 2 + (float)i;
  }
}

int main(void) {
  static float arena[60];
  float *rows[5];
  fill(arena, 60);
  for (int i = 0; i < 5; i++) rows[i] = arena + 10 * i;
  advance(4, rows, rows + 1, arena + 50);
  show(arena, sizeof arena);
}
