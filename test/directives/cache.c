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

void only_sometimes_stored(int n, float *restrict a) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cache(a, io) would copy elements of a that the loops may never touch
#pragma weave split(i, 8) cache(a, io)
  for (int i = 0; i < n; i++)
    if (a[i] < 0) a[i] = 0;
}

struct Pair { float part[2]; };
void a_member_each(int n, struct Pair *restrict p) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cache(p, c) would copy back members of p that another thread uses
#pragma weave parallel(c) cache(p, c)
  for (int c = 0; c < 2; c++)
    for (int i = 0; i < n; i++) p[i].part[c] += 1;
}
