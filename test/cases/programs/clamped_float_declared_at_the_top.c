// Semi-Lagrangian advection in old C: the clamped position lives in variables from the top of the function.
// occurs: 1 omp parallel
#include "case.h"

// begin
void advect(int n, int rows, float *to, const float *from, const float *speed) {
  int i, j, left;
  float x, weight;
#pragma weave reorder(j, i) parallel(j)
  for (i = 1; i <= n; i++)
    for (j = 0; j < rows; j++) {
      x = i - 9 * speed[i + (n + 2) * j];
      if (x < 0.5f) x = 0.5f;
      if (x > n + 0.5f) x = n + 0.5f;
      left = (int)x;
      weight = x - left;
      to[i + (n + 2) * j] = (1 - weight) * from[left + (n + 2) * j] + weight * from[left + 1 + (n + 2) * j];
    }
}
// end

int main(void) {
  float arena[3][5 * 13];
  for (int part = 0; part < 3; part++) fill(arena[part], 5 * 13);
  advect(11, 5, arena[1], arena[0], arena[2]);
  show(arena, sizeof arena);
}
