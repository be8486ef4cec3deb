// A swap is put off until the new loops end, so whatever else can see the swapped objects sends the call to the original.
// fallback
#include "case.h"

void weighted(int steps, int n, std::vector<float> &now, std::vector<float> &next, const std::vector<float> &weights) {
  #pragma weave parallel(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) next[i] = now[i] * weights[i] + 1;
    now.swap(next);
  }
}

struct Field {
  int tag;
  float *cells;
};

void tagged(int steps, int n, Field &now, Field &next, const int *tag) {
  #pragma weave parallel(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) next.cells[i] = now.cells[i] + tag[0];
    std::swap(now, next);
  }
}

int main() {
  std::vector<float> a = floats(9), b = floats(9), longer = floats(12);
  weighted(3, 9, a, b, a);
  weighted(3, 9, a, b, b);
  weighted(3, 9, a, a, b);
  weighted(3, 9, a, longer, b);
  show(a), show(b), show(longer);
  Field one = {1, a.data()}, other = {2, b.data()};
  tagged(3, 9, one, other, &one.tag);
  show(a), show(b);
}
