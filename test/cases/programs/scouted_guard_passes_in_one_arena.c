// The guard finds the last element that a subscript reaches, so the output may start right after it.
// occurs: 1+ source_first
// occurs: 1+ token_range
// occurs: 3 omp parallel
#include "case.h"

// begin
static void stretch(int rows, int n, int step, const float *source, float *target) {
#pragma weave parallel(y)
  for (int y = 0; y < rows; y++) {
    int at = 0;
    for (int x = 0; x < n; x++, at += step) target[y * n + x] = source[y * 10 + (at >> 16)];
  }
}

static void embed(int n, int width, const int *token, const float *table, float *out) {
#pragma weave auto
  for (int t = 0; t < n; t++)
    for (int c = 0; c < width; c++) out[t * width + c] = table[token[t] * width + c] * 2;
}
// end

int main(void) {
  static float arena[3000 * 200];
  static int token[2900];
  fill(arena, 3000 * 200), fill_int(token, 2900, 100);
  stretch(20, 40, 1 << 14, arena, arena + 200);
  embed(2900, 200, token, arena, arena + 100 * 200);
  show(arena, sizeof arena);
}
