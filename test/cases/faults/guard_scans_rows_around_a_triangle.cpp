// Table l has only l + 1 rows, and in `sparse` the odd planes do not exist.
// fallback
#include "case.h"

using Row = std::vector<float>;

static void harmonics(std::vector<std::vector<Row>> &y, const float *a, int orders, int n) {
#pragma weave parallel(l)
  for (int l = 0; l < orders; l++)
    for (int m = 0; m <= l; m++)
      for (int i = 0; i < n; i++) y[l][m][i] = a[i] * l + m;
}

static void sparse(float ***volume, const float *a, int depth, int n) {
#pragma weave parallel(z)
  for (int z = 0; z < depth; z += 2)
    for (int y = 0; y < 2; y++)
      for (int x = 0; x < n; x++) volume[z][y][x] = a[x] * z + y;
}

int main() {
  const auto a = floats(5);
  std::vector<std::vector<Row>> y;
  for (int l = 0; l < 4; l++) y.emplace_back(l + 1, Row(5));
  harmonics(y, a.data(), 4, 5);
  show(y[3][2]);

  float cells[4][5], *first[] = {cells[0], cells[1]}, *last[] = {cells[2], cells[3]};
  float **volume[] = {first, nullptr, last};
  sparse(volume, a.data(), 3, 5);
  show(cells, sizeof cells);
}
