// Outer lanes move inward, dependent statements get a lane loop each, and a Gauss-Seidel sweep runs by diagonals.
// trace: (a{4}b{4}){2}P{9}Q{9}
#include "case.h"

void work(int n, const float *in, float *sums, float *copy, float *grid) {
#pragma weave vectorize(i, 4)
  for (int i = 0; i < 8; i++) {
    float sum = 0;
    for (int k = 0; k < 2; k++) sum += probe('a' + k, in[k * 8 + i]);
    sums[i] = sum;
  }
#pragma weave vectorize(i)
  for (int i = 1; i < n; i++) {
    copy[i] = probe('P', in[i] * 2);
    sums[i] += probe('Q', copy[i - 1]);
  }
#pragma weave skew(y, x) tile(y, x, 2, 4) wavefront(yo, xo)
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) grid[y * n + x] = (grid[(y - 1) * n + x + 1] + grid[y * n + x - 1] + grid[(y + 1) * n + x]) / 3;
#pragma weave unroll(y, 3) unroll(x, 2)
  for (int y = 0; y < n; y++)
    for (int x = n - 1; x >= 0; x--) grid[y * n + x] += in[x];
}

int main() {
  auto in = floats(16), sums = floats(10), copy = floats(10), grid = floats(100);
  work(10, in.data(), sums.data(), copy.data(), grid.data());
  show(sums), show(copy), show(grid);
}
