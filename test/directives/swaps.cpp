// The swaps that a region cannot follow, and why.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error:
#include <utility>
#include <vector>

using Row = std::vector<float>;

float *scratch_is_ambiguous(int steps, int n, float *u, float *v) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: scratch(v) does not say which array it means
#pragma weave scratch(v) parallel(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) v[i] = u[i] + 1;
    std::swap(u, v);
  }
  return u;
}

void depends_on_data(int steps, int n, Row &u, Row &v) {
#pragma weave split(t, 2)
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot tell what 'u' holds here
    for (int i = 0; i < n; i++) v[i] = u[i] + 1;
    if (v[0] > 0) u.swap(v);
  }
}

void also_assigned(int steps, int n, Row &u, Row &v) {
#pragma weave split(t, 2)
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'u' is swapped in the region, so it can only be read there
    v = u;
    for (int i = 1; i < n; i++) v[i] = u[i - 1];
    u.swap(v);
  }
}

void captured(int steps, int n, Row &u, Row &v) {
#pragma weave split(t, 2)
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'u' is swapped in the region, and this use of it cannot follow the swaps
    for (int i = 0; i < n; i++) v[i] = [first = u.data()](int at) { return first[at]; }(i);
    u.swap(v);
  }
}

void shares_a_statement(int steps, int n, Row &u, Row &v) {
#pragma weave split(t, 2)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) v[i] = u[i] + 1;
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: this statement both swaps arrays and does other work
    u.swap(v), v[0] = 0;
  }
}

void report(int step);

void watched(int steps, int n, Row &u, Row &v) {
#pragma weave split(t, 2)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) v[i] = u[i] + 1;
    u.swap(v);
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'u' could be looked at after the call to 'report'
    report(t);
  }
}
