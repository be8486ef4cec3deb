// What inline refuses, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void case1(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: inline needs one expression for each element
#pragma weave inline
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][0] += j;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j];
}

void case2(int n, float (*restrict a)[64], float (*restrict b)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: inline would overwrite a[i][0] before it is read
#pragma weave inline
  for (int i = 0; i < n; i++) b[i][0] = a[i][0];
  for (int i = 1; i < n; i++) a[i][0] = b[i - 1][0];
}

// The stage still runs, since `a` is kept, and its copy would then find the new value.
void case3(int n, int *restrict a, int *restrict b) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: inline would overwrite a[i] before it is read
#pragma weave inline
  for (int i = 0; i < n; i++) a[i] = a[i] * 2;
  for (int i = 0; i < n; i++) b[i] = a[i];
}

void case4(int n, float *restrict a, float *restrict b) {
  float t[64] = {0};
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: inline needs a stage that always assigns whole elements
#pragma weave inline
  for (int i = 0; i < 64; i++) {
    if (a[i] > 0) t[i] = 1;
    t[i] = t[i] + a[i];
  }
  for (int i = 0; i < 64; i++) b[i] = t[i];
}
