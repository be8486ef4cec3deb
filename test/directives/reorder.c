// What reorder refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+3]]:{{[0-9]+}}: error: reorder(j, ii) would read a[i - 1][j + 1] before it is written
  // CHECK: note: a[1][1] is written here at i = 1, j = 1
  // CHECK: note: and read here at i = 2, j = 0, which would now run first
#pragma weave split(i, 2) reorder(j, ii) unroll(ii)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j + 1];
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: reorder(iji, ijo) cannot do that to 'iji', which comes from fusing rows of run-time length
#pragma weave fuse(i, j) split(4) reorder(iji, ijo)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}
