// What assume refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} comes to nothing: no large size could pass its guard
#pragma weave assume(n < 0) reorder(j, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}
