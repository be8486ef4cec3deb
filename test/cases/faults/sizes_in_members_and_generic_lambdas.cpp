// Each instantiation gets its own sizes: in a member defined in its class or outside it, and in a generic lambda.
// trace: aabbaabbaaabbbabbadccbad
#include "case.h"

template <int Columns> struct Grid {
  void bump(float *cells) {
    #pragma weave tile(y, x, Rows, Columns)
    for (int y = 0; y < 2; y++)
      for (int x = 0; x < 4; x++) cells[y * 4 + x] += probe('a' + y, 1);
  }
  template <class T> void scale(T *cells);
  static constexpr int Rows = 2;
};

template <int Width> template <class Cell> void Grid<Width>::scale(Cell *cells) {
  auto sweep = [](auto *row, int n) {
    #pragma split(i, Width) reverse(ii)
    for (int i = 0; i < n; i++) row[i] *= probe('a' + i, 3);
  };
  sweep(cells, 4);
}

template <class T> void never_instantiated(T *cells) {
  #pragma split(4)
  for (int i = 0; i < 8; i++) cells[i] = 0;
}

int main() {
  auto narrow = floats(8);
  std::vector<double> wide(8, 0.1);
  Grid<2>().bump(narrow.data());
  Grid<3>().bump(narrow.data());
  Grid<2>().scale(narrow.data());
  Grid<3>().scale(wide.data());
  show(narrow);
  show(wide);
}
