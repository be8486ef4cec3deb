// LU and Cholesky run by diagonals of blocks, and most terms in register tiles. A row that every pass shares gets a copy
// for each thread.
// occurs: 2 for \(long diagonal
// occurs: 2+ for \(long iio
// occurs: 1+ sum_cache\[5\]
#include "case.h"

enum { Most = 150 };
static float a[Most * Most], b[Most * Most], row[Most];

// begin
static void lu(int n, float *m) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) m[i * n + j] -= m[i * n + k] * m[k * n + j];
      m[i * n + j] /= m[j * n + j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++) m[i * n + j] -= m[i * n + k] * m[k * n + j];
  }
}

static void by_rows(int n, float *m) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) m[i * n + j] -= m[i * n + k] * m[j * n + k];
      m[i * n + j] /= m[j * n + j];
    }
    for (int k = 0; k < i; k++) m[i * n + i] -= m[i * n + k] * m[i * n + k];
    m[i * n + i] *= 0.5f;
  }
}

static void in_place_product(int n, float *m, const float *factor, float *sum) {
#pragma weave auto
  for (int q = 0; q < n; q++) {
    for (int p = 0; p < n; p++) {
      sum[p] = 0;
      for (int s = 0; s < n; s++) sum[p] += m[q * n + s] * factor[s * n + p];
    }
    for (int p = 0; p < n; p++) m[q * n + p] = sum[p];
  }
}
// end

int main(void) {
  const int sizes[] = {0, 1, 7, 97, Most};
  for (int index = 0; index < 5; index++) {
    const int n = sizes[index];
    fill(a, (size_t)n * n), fill(b, (size_t)n * n);
    for (int i = 0; i < n; i++) a[i * n + i] += 2 * n;
    lu(n, a);
    by_rows(n, a);
    in_place_product(n, a, b, row);
    show(a, sizeof(float) * n * n);
  }
}
