// The loops are alike, so only the call graph orders them: two loops repeat `inner`, through a pointer, and one `outer`.
// `rows` gets another piece of the data in each call, which counts for little.
// RUN: %loopweave suggest %s -- -fopenmp | FileCheck %s
// CHECK: in inner:
// CHECK: in outer:
// CHECK: in rows:
// CHECK: in once:

void once(int n, float *a) {
  for (int i = 0; i < n; i++) a[i] = a[i] * 2 + 1;
}

void rows(int n, float *a) {
  for (int i = 0; i < n; i++) a[i] = a[i] * 3 + 1;
}

void outer(int n, float *a) {
  for (int i = 0; i < n; i++) a[i] = a[i] * 4 + 1;
}

static void inner(int n, float *a) {
  for (int i = 0; i < n; i++) a[i] = a[i] * 5 + 1;
}

int goesOn(void);

static void solve(int n, float *a, void (*sweep)(int, float *)) {
  while (goesOn()) sweep(n, a);
}

void simulate(int n, float *a) {
  once(n, a);
  for (int y = 0; y < n; y++) goesOn(), rows(n, a + y * n);
  while (goesOn()) {
    outer(n, a);
    solve(n, a, inner);
  }
}
