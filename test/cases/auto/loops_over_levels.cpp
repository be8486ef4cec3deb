// A loop over levels has a model, but it is the nests inside that gain.
// optimized
// occurs: 2+ omp parallel
#include "case.h"

struct Plane {
  int rows, columns;
  std::vector<float> cells;
  Plane(int rows, int columns) : rows(rows), columns(columns), cells(size_t(rows) * columns) {}
};

// begin
static void shrink(std::vector<Plane> &levels) {
#pragma weave auto
  for (int l = 1; l < 3; l++) {
    const Plane &fine = levels[l - 1];
    Plane &coarse = levels[l];
    Plane narrow(fine.rows, coarse.columns);
    for (int y = 0; y < narrow.rows; y++)
      for (int x = 0; x < narrow.columns; x++)
        narrow.cells[y * narrow.columns + x] = fine.cells[y * fine.columns + 2 * x] * 0.3f;
    for (int y = 0; y < coarse.rows; y++)
      for (int x = 0; x < coarse.columns; x++)
        coarse.cells[y * coarse.columns + x] = narrow.cells[2 * y * narrow.columns + x] + 1;
  }
}

static void spread(std::vector<Plane> &levels) {
#pragma weave auto
  for (int l = 1; l >= 0; l--) {
    Plane &fine = levels[l];
    const Plane &coarse = levels[l + 1];
    for (int y = 0; y < coarse.rows; y++)
      for (int x = 0; x < coarse.columns; x++)
        fine.cells[2 * y * fine.columns + 2 * x] += coarse.cells[y * coarse.columns + x] / 3;
  }
}
// end

int main() {
  std::vector<Plane> levels{{203, 150}, {101, 75}, {50, 37}};
  fill(levels[0].cells.data(), 203 * 150);
  shrink(levels);
  spread(levels);
  for (const Plane &level : levels) show(level.cells);
}
