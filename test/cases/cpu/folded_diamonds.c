// Time steps in diamonds: two phases on threads for each round. A ring is folded first, so that its ends meet.
// occurs: 4 omp parallel
// occurs: 2 for \(long to
#include "case.h"

enum { Most = 61 };
static float a[Most * 5], b[Most * 5];

// begin
static void rod(int steps, int n, float (*u)[5], float (*v)[5]) {
#pragma weave diamond(t, y, 3, 16) vectorize(x)
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 0; x < 5; x++) v[y][x] = (u[y - 1][x] + u[y + 1][x]) / 3;
    for (int y = 1; y < n - 1; y++)
      for (int x = 0; x < 5; x++) u[y][x] += v[y + 1][x] - v[y - 1][x];
  }
}

static void ring(int steps, int n, float *u, float *v) {
#pragma weave fold(y) diamond(t, y, 2, 8)
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < n; y++) v[y] = (u[y == 0 ? n - 1 : y - 1] + 2 * u[y == n - 1 ? 0 : y + 1]) / 3;
    for (int y = 0; y < n; y++) u[y] = v[y];
  }
}
// end

int main(void) {
  const int sizes[] = {0, 1, 2, 3, 16, 17, 34, Most};
  for (int index = 0; index < 8; index++) {
    fill(a, Most * 5), fill(b, Most * 5);
    rod(7 - index % 3, sizes[index], (float (*)[5])a, (float (*)[5])b);
    ring(5, sizes[index], a, b);
    show(a, sizeof a), show(b, sizeof b);
  }
}
