// A kernel takes members of the elements of two arrays that the time loop swaps.
// with-openmp
// crossings: 1 1
#include "case.h"

#include <utility>

struct Cell {
  float level, flow;
};

void advance(int steps, int n, Cell *now, Cell *next) {
#pragma weave gpu(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      next[i].level = now[i].level + (now[i - 1].flow - now[i + 1].flow) / 4;
      (next + i)->flow = now[i].flow / 2 + now[i].level;
    }
    std::swap(now, next);
  }
}

int main() {
  std::vector<Cell> a(300), b(300);
  fill(&a[0].level, 600);
  fill(&b[0].level, 600);
  advance(5, 300, a.data(), b.data());
  show(a);
  show(b);
}
