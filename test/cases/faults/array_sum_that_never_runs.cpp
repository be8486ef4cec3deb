// The rows are there but the sum is not taken, so the threads have no partial totals to clear or to hand in.
// occurs: 1+ omp\s+parallel
#include "case.h"

// begin
void double_and_total(int h, int w, int wanted, int *__restrict table, unsigned *__restrict total) {
  #pragma weave parallel(y)
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) table[y * w + x] *= 2;
    if (wanted > 0)
      for (int x = 0; x < w; x++) total[x] += unsigned(table[y * w + x]);
  }
}
// end

int main() {
  for (int h : {0, 5}) {
    auto table = ints(h * 100);
    std::vector<unsigned> total(100, 3);
    double_and_total(h, 100, 0, table.data(), nullptr);
    double_and_total(h, 100, 1, table.data(), total.data());
    show(table);
    show(total);
  }
}
