// A member does not equal the argument if an earlier initializer has changed the parameter.
// occurs: 1+ t_width = .*t\.width
#include "case.h"

// begin
struct Row {
  int inner, width;
  std::vector<float> cells;
  Row(int n) : inner(n++), width(n), cells(n) {}
};

static void twice(int n, const float *a, float *b) {
  Row t(n);
#pragma weave fuse
  {
    for (int i = 0; i < t.width; i++) t.cells[i] = a[i] * 2;
    for (int i = 0; i < t.width; i++) b[i] = t.cells[i];
  }
}
// end

int main() {
  auto a = floats(10), b = floats(10);
  twice(9, a.data(), b.data());
  show(b);
}
