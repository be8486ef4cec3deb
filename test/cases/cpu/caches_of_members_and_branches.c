// A copy serves stores to members, and stores that depend on data.
// occurs: 1+ p_cache\[\w+\]\.x \+=
// occurs: 1+ if \(c_cache
#include "case.h"

// begin
typedef struct { float x, y; } Point;

void advance(int n, Point *p, const Point *v) {
#pragma weave split(i, 8) cache(p, io)
  for (int i = 0; i < n; i++) {
    p[i].x += v[i].x;
    p[i].y += v[i].y;
  }
}

void matmul_relu(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma weave tile(i, j, 4, 8) reorder(io, jo, k, ii, ji) cache(c, jo) vectorize(ji)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
      if (c[i * n + j] < 0) c[i * n + j] = 0;
    }
}
// end

int main(void) {
  {
    Point p[21], v[21];
    for (int i = 0; i < 21; i++) p[i] = (Point){(float)i, 1}, v[i] = (Point){0.5f, (float)i};
    advance(21, p, v), show(p, sizeof p);
  }
  {
    float a[9 * 5], b[5 * 21], c[9 * 21];
    fill(a, 9 * 5), fill(b, 5 * 21), fill(c, 9 * 21);
    matmul_relu(9, 21, 5, a, b, c), show(c, sizeof c);
  }
}
