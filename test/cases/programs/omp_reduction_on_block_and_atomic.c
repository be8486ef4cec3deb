// The reduction of an `omp parallel` block goes to its loops, and a directive gets past an `atomic` beside its loop.
// with-openmp
// occurs: 2 reduction\(\+ : count
// occurs: 1+ omp simd reduction
#include "case.h"

// begin
static long above(int n, const int *u, int *v) {
  long count = 5;
#pragma weave reorder(i, j)
#pragma omp parallel reduction(+ : count)
  {
#pragma omp for
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) v[i * n + j] = u[i * n + j] / 2, count += v[i * n + j] > 100;
#pragma omp for
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) count += u[i * n + j] & 1;
  }
  return count;
}

static void add_rows(int n, const int *a, int *total) {
#pragma weave vectorize(j)
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int j = 0; j < n; j++) sum += a[i * n + j];
#pragma omp atomic
    *total += sum;
  }
}
// end

int main(void) {
  static int u[50 * 50], v[50 * 50];
  int total = 1;
  fill_int(u, 50 * 50, 1000);
  printf("%ld ", above(50, u, v));
  add_rows(50, v, &total);
  printf("%d\n", total);
}
