// What parallel refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: parallel(i) could read a[i - 1][j + 1] before it is written
  // CHECK: note: and read here at i = 2, j = 0, which could now run at the same time
#pragma weave parallel(i)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j + 1];
}
