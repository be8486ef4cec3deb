// Parts of one array at run-time offsets of their own are kept apart by the guard, as separate arrays are.
// fallback
// occurs: 4 omp parallel
#include "case.h"

enum { N = 40 };
static float levels[3][N][N];

// begin
static void step(int now, int next) {
#pragma weave reverse(y) parallel(y)
  for (int y = 1; y < N - 1; y++)
    for (int x = 0; x < N; x++) levels[next][y][x] = levels[now][y - 1][x] / 2 + levels[now][y + 1][x] / 2;
}

static void advance(int n, int from, int to, float *restrict pool) {
  float *x = pool + to;
  const float *v = pool + from;
#pragma weave reverse(i) parallel(i)
  for (int i = 0; i < n; i++) x[i] += v[i] / 8;
}

static void leapfrog(int steps, int n, float u[][n][n]) {
#pragma weave parallel(y) vectorize(x)
  for (int t = 0, old = 2, now = 0, next = 1; t < steps; t++, now = t % 3, next = (t + 1) % 3, old = (t + 2) % 3)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) u[next][y][x] = u[now][y - 1][x] / 2 + u[now][y + 1][x] / 2 - u[old][y][x];
}

static void smooth(int n, int now, int next, float u[][n][n]) {
#pragma weave auto
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) u[next][y][x] = (u[now][y - 1][x] + u[now][y + 1][x] + u[now][y][x - 1]) / 3;
}
// end

int main(void) {
  static float large[2][700][700];
  fill(&levels[0][0][0], 3 * N * N), fill(&large[0][0][0], 2 * 700 * 700);
  for (int now = 0; now < 3; now++)
    for (int next = 0; next < 3; next++) step(now, next);
  for (int from = 0; from < 300; from += 50) advance(100, from, 120, &levels[0][0][0]);
  leapfrog(7, N, levels);
  smooth(700, 0, 1, large), smooth(700, 1, 1, large);
  show(levels, sizeof levels), show(large, sizeof large);
}
