// With `to == from` the sweep is in place, and keeps its order under plain `auto`.
// fallback
#include "case.h"

#include <cmath>

struct Level {
  std::vector<float> v;
};

static void relax(int to, int from) {
  std::vector<Level> levels(2, {floats(40000)});
#pragma weave auto
  for (int step = 0; step < 3; step++)
    for (int k = 1; k < 39999; k++) levels[to].v[k] = std::sqrt(std::fabs(levels[from].v[k - 1] + levels[from].v[k + 1]));
  show(levels[1].v);
}

int main() { relax(1, 1); }
