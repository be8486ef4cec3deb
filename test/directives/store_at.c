// What store_at refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: store_at(a.j) needs a loop around the place where the stage is computed
#pragma weave compute_at(a.i) store_at(a.j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = i;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}
