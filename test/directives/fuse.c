// What fuse refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: fuse comes to nothing: the stages cannot overlap, because of a and b
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) b[0][0] += a[i][0];
    for (int i = 0; i < n; i++) a[i][1] = b[0][0];
  }
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: fuse(i, k) needs loops that lie directly inside each other
#pragma weave fuse(i, k)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) a[i][j] += k;
}
