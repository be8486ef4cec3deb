// `result` cannot move before the first nest, so `auto` takes the nests on each side of it.
// occurs: 2 omp for[^\n]*\s+for \(int y
#include "case.h"

// begin
#pragma weave auto
float *turn_twice(int n, float *restrict a, float *restrict b, float *restrict c) {
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) b[y * n + x] = a[y * n + x] * 2;
  float *result = b[0] > 0 ? c : a;
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) c[y * n + x] = b[y * n + x] + 1;
  return result;
}
// end

int main(void) {
  static float a[30 * 30], b[30 * 30], c[30 * 30];
  fill(a, 30 * 30);
  show(turn_twice(30, a, b, c), sizeof a), show(c, sizeof c);
}
