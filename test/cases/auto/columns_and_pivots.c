// Gram-Schmidt in blocks of columns, shortest paths around the pivot, a table over intervals, and a pass that multiplies
// by a matrix and by its transpose.
// occurs: 1+ a_cache\[
// occurs: 2+ for \(long diagonal
// occurs: 1+ for \(int ii_edge
// occurs: 1+ q_cache\[
#include "case.h"

enum { Most = 101 };
static float first[Most * Most], second[Most * Most], third[Most * Most];
static int table[Most * Most];

// begin
static void orthogonalize(int m, int n, float *a, float *q, float *r) {
#pragma weave auto
  for (int k = 0; k < n; k++) {
    float norm = 1;
    for (int i = 0; i < m; i++) norm += a[i * n + k] * a[i * n + k];
    for (int i = 0; i < m; i++) q[i * n + k] = a[i * n + k] / norm;
    for (int j = k + 1; j < n; j++) {
      r[k * n + j] = 0;
      for (int i = 0; i < m; i++) r[k * n + j] += q[i * n + k] * a[i * n + j];
      for (int i = 0; i < m; i++) a[i * n + j] -= a[i * n + k] * r[k * n + j] / norm;
    }
  }
}

static void paths(int n, int *d) {
#pragma weave auto
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
}

static void intervals(int n, int *t) {
#pragma weave auto
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i; k < j; k++)
        if (t[i * n + k] + t[(k + 1) * n + j] > t[i * n + j]) t[i * n + j] = t[i * n + k] + t[(k + 1) * n + j];
}

static void both_ways(int n, const float *a, const float *p, float *q, float *s) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      s[j] += p[i] * a[i * n + j];
      q[i] += a[i * n + j] * p[j];
    }
}
// end

int main(void) {
  const int sizes[] = {0, 1, 7, 64, Most};
  for (int index = 0; index < 5; index++) {
    const int n = sizes[index];
    fill(first, Most * Most), fill_int(table, Most * Most, 1000);
    orthogonalize(Most - index, n, first, second, third);
    both_ways(n, first, second, third, third + Most);
    intervals(n, table);
    show(table, sizeof table);
    paths(n, table);
    show(first, sizeof first), show(second, sizeof second), show(third, sizeof third), show(table, sizeof table);
  }
}
