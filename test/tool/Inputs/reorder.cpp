#include "visit.h"

void walk(int n, int *out) {
#pragma weave reorder(j, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = visit(i, j);
}

int main() {
  int out[4];
  walk(2, out);
}
