// What compute_at refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: compute_at(i) comes to nothing: no earlier stage
#pragma weave compute_at(i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: compute_at(a.io) names 'a.io', which is no loop of the final schedule
#pragma weave compute_at(a.io)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = i;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}

void case3(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: compute_at(a.i) comes to nothing
#pragma weave compute_at(a.i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = i;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = j;
}

void case4(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'a' fits 2 stages
#pragma weave compute_at(a.i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = i;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] += 1;
}
