// What peel, fold, diamond, isolate and privatize refuse, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:

void no_border(int n, float *restrict a) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: peel(i) comes to nothing: no subscript is clamped
#pragma weave peel(i)
  for (int i = 0; i < n; i++) a[i] += 1;
}

void inside_out(int n, float (*restrict a)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: peel(i, j) needs loops that lie around the first one
#pragma weave peel(i, j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] += 1;
}

void recurrence(int n, float *restrict a) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: fold(i) would read a[i - 1] before it is written
#pragma weave fold(i)
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
}

void narrow(int steps, int n, float *restrict u, float *restrict v) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: diamond(t, y, 8, 4) needs tiles of at least 31 rows
#pragma weave diamond(t, y, 8, 4)
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n; y++) v[y] = u[y - 1] + u[y + 1];
    for (int y = 1; y < n; y++) u[y] = v[y - 1] + v[y + 1];
  }
}

void all_tied(int n, float (*restrict a)[64]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: isolate(k, i) comes to nothing: 'k' has no terms
#pragma weave isolate(k, i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k];
      a[i][j] /= 2;
    }
}

void passed_on(int n, float (*restrict a)[64], float *restrict row) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: parallel(y) would change the order of the writes to row[x]
#pragma weave privatize(row) parallel(y)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < 64; x++) a[y][x] = row[x] += a[y][x];
}
