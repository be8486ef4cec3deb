#pragma once
#include "visit.h"

static inline void walk(int n, int *out) {
#pragma weave reorder(j, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = visit(i, j);
}
