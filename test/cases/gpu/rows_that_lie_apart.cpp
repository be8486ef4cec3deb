// Tables of rows and vectors of vectors cross as one block, which holds only elements that exist.
// crossings: 1 1
// occurs: 4 omp\s+target\s+teams
#include "case.h"

using Rows = std::vector<std::vector<float>>;

// begin
static void triangle(int n, const Rows &in, Rows &out) {
#pragma weave gpu
  for (int i = 1; i < n; i++) {
    const auto &above = in[i - 1];
    for (int j = 0; j < i; j++) out[i][j + 1] = above[j] + in[i][j + 1];
  }
}

static void smooth(int steps, Rows &u, Rows &v) {
#pragma weave auto gpu
  for (int t = 0; t < steps; t++) {
    for (size_t y = 1; y + 1 < u.size(); y++)
      for (size_t x = 1; x + 1 < u[y].size(); x++) v[y][x] = (u[y - 1][x] + u[y][x + 1]) / 2;
    u.swap(v);
  }
}

static void swapped_tables(int steps, int n, float **a, float **b) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) b[i][j] = a[j][n - 1 - i] * 0.7f;
    float **const old = a;
    a = b, b = old;
  }
}

static void masked(int h, int w, const float *mask, Rows &rows) {
#pragma weave gpu
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      if (mask[y * w + x] > 0) rows[y][x] *= 3;
}
// end

static Rows ragged(int n) {
  Rows rows;
  for (int i = 0; i < n; i++) rows.push_back(floats(i + 1));
  return rows;
}

static std::vector<float *> tableOf(Rows &rows) {
  std::vector<float *> table;
  for (auto &row : rows) table.push_back(row.data());
  return table;
}

static void report(const Rows &rows) {
  for (const auto &row : rows) show(row);
  fputs("next\n", stderr);
}

int main() {
  Rows a = ragged(9), b = ragged(9), u(7, floats(12)), v(7, floats(12));
  triangle(9, a, b);
  report(b);
  swapped_tables(0, 7, nullptr, nullptr);
  swapped_tables(3, 7, tableOf(u).data(), tableOf(v).data());
  report(u), report(v);
  for (const int steps : {0, 1, 4}) smooth(steps, u, v), report(u), report(v);
  std::vector<float> mask(12 * 10);
  for (int y = 0; y < 9; y++) mask[y * 10 + y] = 1;
  masked(12, 10, mask.data(), a);
  report(a);
}
