#include "case.h"

class Grid {
  int w = 9;

public:
  [[deprecated("use cols")]] int width() const { return w; }
  int cols() const { return w; }
};

static void twice(float *a, const Grid &grid) {
#pragma weave parallel
  for (int x = 0; x < grid.cols(); x++) a[x] *= 2;
}

int main() {
  auto a = floats(9);
  twice(a.data(), Grid());
  show(a);
}
