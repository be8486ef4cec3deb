// What vectorize refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: vectorize(j) could read a[i][j - 1] before it is written
#pragma weave vectorize(j)
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] = a[i][j - 1];
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: vectorize(j) would change the order of the reduction into a
  // CHECK: note: reassociate(a) permits that
#pragma weave vectorize(j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][0] += b[i][j];
}
