// A kernel stores into members of the elements of two arrays that the time loop swaps. C has no reference for them.
// with-openmp
// crossings: 1 1
#include <stdio.h>

struct Cell {
  float level, flow;
};

static void advance(int steps, int n, struct Cell *now, struct Cell *next) {
#pragma weave gpu(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      next[i].level = now[i].level + (now[i - 1].flow - now[i + 1].flow) / 4;
      (next + i)->flow = now[i].flow / 2 + next[i].level;
    }
    struct Cell *spare = now;
    now = next;
    next = spare;
  }
}

int main(void) {
  static struct Cell a[300], b[300];
  for (int i = 0; i < 300; i++) a[i].level = (float)(i % 7), a[i].flow = (float)(i % 5);
  advance(5, 300, a, b);
  for (int i = 0; i < 300; i++) printf("%a %a %a %a\n", a[i].level, a[i].flow, b[i].level, b[i].flow);
}
