// What cache refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: these loops use no variable 'c'
#pragma weave cache(c, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cache(a, i) would copy elements of a that the loops may never touch
#pragma weave cache(a, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) if (b[i][j] > 0) a[i][j] = 1;
}
