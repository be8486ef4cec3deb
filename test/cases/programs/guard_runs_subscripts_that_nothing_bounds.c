// The guard finds how far data leads through plain pointers. The arrays lie side by side, and the last calls overlap.
// fallback
// occurs: 1+ value_first
// occurs: 1+ source_first
// occurs: 1+ position_first
// occurs: 1+ p_first
#include "case.h"

// begin
static void sparse(int n, const int *start, const int *column, const float *value, const float *x, float *y) {
#pragma weave reverse(i) parallel(i)
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

static void resize(int from, int to, const float *source, float *target) {
  const float ratio = (float)(from - 1) / (float)to;
#pragma weave reverse(y) parallel(y)
  for (int y = 0; y < to; y++)
    for (int x = 0; x < to; x++) {
      const int row = (int)((float)y * ratio), column = (int)((float)x * ratio);
      target[y * to + x] = source[row * from + column] / 2 + source[(row + 1) * from + column + 1] / 2;
    }
}

static void forces(int n, int most, const int *count, const int *near, const float *position, float *force) {
#pragma weave reverse(i) parallel(i)
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int q = 0; q < count[i]; q++) {
      const int j = near[i * most + q];
      sum += position[j] - position[i];
    }
    force[i] = sum;
  }
}

// One run of the subscripts serves all the steps, so `auto` can afford it.
static void iterate(int steps, int n, const int *start, const int *column, const float *value, float *p, float *q) {
#pragma weave auto
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * p[column[k]];
      q[i] = sum;
    }
    for (int i = 0; i < n; i++) p[i] = q[i] / 4;
  }
}
// end

int main(void) {
  enum { N = 100000 };
  static int start[N + 1], column[4 * N], count[N];
  static float arena[6 * N];
  fill_int(column, 4 * N, N), fill_int(count, N, 5);
  for (int i = 0; i < N; i++) start[i + 1] = start[i] + count[i];
  for (int gap = N; gap > 0; gap -= N - 300) {
    float *x = arena + 4 * N;
    fill(arena, 6 * N);
    sparse(N, start, column, arena, x, x + gap), show(arena, sizeof arena);
    resize(30, 50, x, x + (gap < N ? gap : 900)), show(arena, sizeof arena);
    forces(N, 4, count, column, x, x + gap), show(arena, sizeof arena);
    iterate(3, N, start, column, arena, x, x + gap), show(arena, sizeof arena);
  }
}
