// The guard tests an accessor's assertion once, so no call is left in the vector loops. One on data has to stay.
// occurs: 0 \b(in|out)\(y, x
// occurs: 0 \*at\(
// occurs: 1+ positive\(
#include "case.h"
#include <cassert>

struct Grid {
  size_t rows, cols;
  float *cells;
  float &operator()(size_t y, size_t x) const {
    assert(y < rows && x < cols && "inside");
    return cells[y * cols + x];
  }
  float &positive(long i) const {
    assert(cells[i] > -2);
    return cells[i];
  }
};

static float *at(float *row, int size, int i) {
  assert(i >= 0);
  assert(i < size);
  return row + i;
}

// begin
void differences(int h, int w, const Grid &in, const Grid &out) {
#pragma weave parallel(y) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w - 1; x++) out(y, x) = in(y, x + 1) - in(y, x);
}

void twice(int n, int size, float *row, const Grid &other) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) *at(row, size, i) += other.positive(i);
}
// end

int main() {
  auto in = floats(5 * 19), out = floats(5 * 19);
  differences(5, 19, {5, 19, in.data()}, {5, 19, out.data()});
  differences(0, 99, {5, 19, in.data()}, {5, 19, out.data()});
  twice(50, 50, out.data(), {5, 19, in.data()});
  show(out);
}
