// The conflicts of this schedule, before its statements part, start with a piece that has no integer point.
// occurs: 1+ omp\s+parallel
#include "case.h"

// begin
void kernel(int m, int p, const int *in, unsigned *__restrict sums, unsigned *__restrict columns,
            unsigned *__restrict out) {
  unsigned near[8][5] = {{0}};
  for (int i = 9; i >= 1; i--)
    for (int j = 1; j < 5; j += 3) {
      unsigned sum = 1;
      for (int k = 0; k < p; k++) sum += (unsigned)in[i * p + k];
      sums[i * 5 + j] = sum;
    }
  for (int i = 0; i < 8; i++)
    for (int j = 1; j <= 4; j++) {
      near[i][j] = sums[((i + 1) % 10) * 5 + j] + (sums[(i + 1) * 5 + j - 1] > 9 ? sums[(i + 1) * 5 + j - 1] : 9) +
                   sums[((i + 1) % 10) * 5 + j - 1];
      columns[j] += (unsigned)in[i * 5 + j - 1];
    }
#pragma weave parallel(y) vectorize(x, 4) unroll(x) compute_at(x)
  for (int y = 0; y < 8; y += 2)
    for (int x = 0; x < 5; x++) {
      if (!(m > 4)) continue;
      out[y * 5 + x] += near[7 - y][x] + near[y][x] * 7u;
    }
}
// end

int main() {
  const std::vector<int> in = ints(60);
  for (int m : {5, 0}) {
    std::vector<unsigned> sums(50, 3), columns(5), out(40);
    kernel(m, 4, in.data(), sums.data(), columns.data(), out.data());
    show(sums), show(columns), show(out);
  }
}
