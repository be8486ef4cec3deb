// peel gives the pivot's row and column, or the clamped ends of a row, loops of their own.
// occurs: 2+ omp parallel
// occurs: 1+ x_edge
#include "case.h"

enum { Most = 45 };
static int distance[Most * Most];
static float in[Most * 3], out[Most * 3];

// begin
static void paths(int n, int *d) {
#pragma weave peel(j, k) vectorize(j) peel(i, k) parallel(i)
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i * n + j] = (d[i * n + j] + 3 * d[i * n + k] + d[k * n + j]) % 1009;
}

static void smooth(int w, const float *from, float *to) {
#pragma weave peel(x) fuse(x, c) vectorize(xc)
  for (int x = 0; x < w; x++)
    for (int c = 0; c < 3; c++)
      to[x * 3 + c] = from[(x < 2 ? 0 : x - 2) * 3 + c] + from[(x + 2 > w - 1 ? w - 1 : x + 2) * 3 + c];
}
// end

int main(void) {
  const int sizes[] = {0, 1, 2, 3, 5, Most};
  for (int index = 0; index < 6; index++) {
    const int n = sizes[index];
    fill_int(distance, (size_t)n * n, 1000), fill(in, (size_t)n * 3);
    paths(n, distance);
    smooth(n, in, out);
    show(distance, sizeof distance), show(out, sizeof out);
  }
}
