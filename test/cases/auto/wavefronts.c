// Time steps run in diamonds. Sweeps in place and a table of dynamic programming run as tiles on diagonals.
// occurs: 2 for \(long rowo
// occurs: 2+ for \(long diagonal
#include "case.h"

enum { Most = 1000 };
static float a[Most * Most], b[Most * Most];

// begin
static void diffuse(int steps, int n, float *u, float *v) {
#pragma weave auto
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) v[y * n + x] = (u[(y - 1) * n + x] + u[(y + 1) * n + x] + u[y * n + x + 1]) * 0.3f;
    for (int row = 1; row < n - 1; row++)
      for (int x = 1; x < n - 1; x++) u[row * n + x] = (v[(row - 1) * n + x] + v[(row + 1) * n + x - 1]) * 0.5f;
  }
}

static void relax(int steps, int n, float *u) {
#pragma weave auto
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] = (u[(i - 1) * n + j + 1] + u[i * n + j - 1] + u[(i + 1) * n + j - 1]) / 3;
}

static void table(int n, float *cost) {
#pragma weave auto
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) cost[i * n + j] += 0.5f * cost[(i - 1) * n + j] - 0.25f * cost[i * n + j - 1];
}
// end

int main(void) {
  const int sizes[] = {0, 3, 41, Most};
  for (int index = 0; index < 4; index++) {
    const int n = sizes[index];
    fill(a, (size_t)n * n);
    diffuse(9, n, a, b);
    relax(6, n, a);
    table(n, a);
    show(a, sizeof(float) * n * n);
  }
}
