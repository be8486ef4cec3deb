// Images behind accessors change places in each step, also in a callee and in a loop that data ends.
// crossings: 1 1
// occurs: 3 omp\s+target\s+teams
#include "case.h"

#include <utility>

struct Grid {
  int h, w;
  std::vector<int> cells;
  Grid(int h, int w) : h(h), w(w), cells(ints(h * w)) {}
  int &operator()(int y, int x) { return cells[y * w + x]; }
  int operator()(int y, int x) const { return cells[y * w + x]; }
};

static void step(const Grid &from, Grid &to) {
  for (int y = 1; y < from.h - 1; y++)
    for (int x = 1; x < from.w - 1; x++) to(y, x) = (from(y - 1, x) + from(y, x + 1)) / 3;
}

// begin
static void in_place(int steps, Grid &u, Grid &v) {
#pragma weave auto gpu
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < u.h - 1; y++)
      for (int x = 1; x < u.w - 1; x++) v(y, x) += u(y + 1, x) - u(y, x - 1);
    std::swap(u, v);
  }
}

static void in_callee(int steps, Grid &u, Grid &v) {
#pragma weave auto gpu
  for (int t = 0; t < steps; t++) {
    step(u, v);
    std::swap(u, v);
  }
}

static int until_small(int limit, Grid &u, Grid &v) {
  int steps = 0, sum = limit + 1;
#pragma weave auto gpu
  while (sum > limit) {
    sum = 0;
    for (int y = 0; y < u.h; y++)
      for (int x = 0; x < u.w; x++) v(y, x) = u(y, x) / 2, sum += v(y, x) != 0;
    std::swap(u, v);
    steps++;
  }
  return steps;
}
// end

int main() {
  for (const int steps : {0, 1, 4, 5}) {
    Grid u(9, 11), v(9, 11);
    in_place(steps, u, v);
    fputs("next\n", stderr);
    in_callee(steps, u, v);
    fputs("next\n", stderr);
    printf("%d\n", until_small(17 * steps, u, v));
    fputs("next\n", stderr);
    show(u.cells), show(v.cells);
  }
}
