// What distribute refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: distribute(i) comes to nothing
#pragma weave distribute(i)
  for (int i = 1; i < n; i++) {
    a[i][0] = b[i - 1][0];
    b[i][0] = a[i][0];
  }
}
