// Each level has arrays of its own, and only the first nest tells how much of the curve exists. Each nest is offloaded alone.
// occurs: 3 omp\s+target\s+teams
#include "case.h"

struct Level {
  int h, w;
  std::vector<float> cells;
};

// begin
static void shrink(std::vector<Level> &levels) {
#pragma weave auto gpu
  for (size_t l = 1; l < levels.size(); l++) {
    const Level &fine = levels[l - 1];
    Level &coarse = levels[l];
    for (int y = 0; y < coarse.h; y++)
      for (int x = 0; x < coarse.w; x++) coarse.cells[y * coarse.w + x] = fine.cells[2 * y * fine.w + 2 * x] / 3;
  }
}

static void tone(int n, const int *in, const float *curve, int *level, float *out) {
#pragma weave auto gpu
  {
    for (int i = 0; i < n; i++) level[i] = in[i] / 100;
    for (int i = 0; i < n; i++) out[i] = curve[level[i]];
  }
}

// A launch for each row would only cost time.
static void rows(std::vector<Level> &levels) {
#pragma weave auto gpu
  for (Level &level : levels) {
    level.cells.push_back(1);
    for (int x = 0; x < level.w; x++) level.cells[x] += 1;
  }
}
// end

int main() {
  std::vector<Level> levels;
  for (int l = 0; l < 3; l++) levels.push_back({20 >> l, 28 >> l, floats((20 >> l) * (28 >> l))});
  shrink(levels);
  rows(levels);
  show(levels[2].cells);
  auto in = ints(50), level = ints(50);
  auto curve = floats(10), out = floats(50);
  tone(50, in.data(), curve.data(), level.data(), out.data());
  show(out);
}
