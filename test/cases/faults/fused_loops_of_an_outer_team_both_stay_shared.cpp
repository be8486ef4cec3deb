// The threads move from the fused loop to the two loops inside it. Each has to stay an `omp for` of the outer team.
// occurs: 2 LOOPWEAVE_PRAGMA\(omp for
// occurs: 0 LOOPWEAVE_PRAGMA\(omp parallel
#include "case.h"

// begin
static void step(int h, int w, const int *__restrict in, int *__restrict edge, int *__restrict total) {
#pragma weave fuse(edge.y, total.y) parallel(x)
  {
#pragma omp for
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w + 1; x++) edge[y * (w + 1) + x] = in[x] + y;
#pragma omp for
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) total[y * w + x] += edge[y * (w + 1) + x + 1] - 2 * edge[y * (w + 1) + x];
  }
}
// end

int main() {
  auto in = ints(8), edge = ints(6 * 8), total = ints(6 * 7);
#pragma omp parallel
  step(6, 7, in.data(), edge.data(), total.data());
  show(total);
}
