// What tile refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: tile(i, j, 4, 4) would read a[i - 1][j + 1] before it is written
  // CHECK: note: skew(i, j) before it makes this legal
#pragma weave tile(i, j, 4, 4)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j + 1];
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: tile(i, i, 4, 4) names 'i' twice
#pragma weave tile(i, i, 4, 4)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}
