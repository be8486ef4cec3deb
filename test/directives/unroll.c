// What unroll refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unroll(j) needs a loop with a constant number of iterations
#pragma weave unroll(j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unroll(i, 2) would read a[i - 1][j + 1] before it is written
#pragma weave unroll(i, 2)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j + 1];
}

void case3(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unroll(j, 64) would make more than the limit of 1024 copies
#pragma weave unroll(i, 64) unroll(j, 64)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}
