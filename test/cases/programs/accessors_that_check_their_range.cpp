// The guard takes over a check that throws or aborts, and the `default` of a switch that exits. A call that would fail one
// runs the original loops.
// fallback
// occurs: 3 omp parallel
#include "case.h"

#include <cstdlib>
#include <stdexcept>

struct Matrix {
  int rows, columns;
  float *cells;
  float &at(int i, int j) const {
    if (i >= rows || j >= columns) throw std::out_of_range("Matrix");
    return cells[i * columns + j];
  }
  float &get(int i, int j) const {
    if (i < 0 || i >= rows || j < 0 || j >= columns) {
      fprintf(stderr, "out of range\n");
      abort();
    }
    return cells[i * columns + j];
  }
};

static float activate(float x, int kind) {
  switch (kind) {
  case 0: return x > 0 ? x : 0;
  case 1: return x / 2;
  default: printf("no such activation\n"); exit(0);
  }
}

// begin
static void add(const Matrix &a, const Matrix &b) {
#pragma weave parallel(i)
  for (int i = 0; i < a.rows; i++)
    for (int j = 0; j < a.columns; j++) b.at(i, j) += a.at(i, j);
}

static void multiply(const Matrix &a, const Matrix &b, const Matrix &c) {
#pragma weave reorder(i, k, j) parallel(i)
  for (int i = 0; i < a.rows; i++)
    for (int j = 0; j < b.columns; j++)
      for (int k = 0; k < a.columns; k++) c.get(i, j) += a.get(i, k) * b.get(k, j);
}

static void layer(int n, float *x, int kind) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) x[i] = activate(x[i], kind);
}
// end

int main() {
  std::vector<float> a = floats(400), b = floats(400), c = floats(400);
  for (const int rows : {20, 7}) try {
      add({20, 20, a.data()}, {rows, 20, b.data()});
    } catch (const std::out_of_range &) {
      printf("thrown\n");
    }
  multiply({20, 20, a.data()}, {20, 20, b.data()}, {20, 20, c.data()});
  for (int kind = 0; kind < 3; kind++) layer(400, c.data(), kind), show(b), show(c);
}
