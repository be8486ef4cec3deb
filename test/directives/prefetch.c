// What prefetch cannot do, it refuses.
// RUN: not %loopweave check "%s" -- -fopenmp 2>&1 | FileCheck "%s"
void report(int);

void chase(int n, int *next, const float *a, float *out) {
// CHECK: :[[@LINE+1]]:15: error: prefetch(a, i) cannot tell ahead of time which element a[next[i]] will be
#pragma weave prefetch(a, i)
  for (int i = 0; i < n; i++) {
    next[i + 1] = next[i] / 2;
    out[i] = a[next[i]];
  }
}

void may_leave(int n, const float *a, float *out) {
// CHECK: :[[@LINE+1]]:15: error: prefetch(a, i) cannot look ahead past the call to 'report'
#pragma weave prefetch(a, i)
  for (int i = 0; i < n; i++) {
    report(i);
    out[i] = a[i];
  }
}

void on_lanes(int n, const float *a, float *out) {
// CHECK: :[[@LINE+1]]:15: error: prefetch(a, i, 4) comes to nothing
#pragma weave prefetch(a, i, 4) vectorize(i)
  for (int i = 0; i < n; i++) out[i] = a[i];
}

void never_read(int n, const float *a, float *out) {
// CHECK: :[[@LINE+1]]:15: error: prefetch(out, i) comes to nothing
#pragma weave prefetch(out, i)
  for (int i = 0; i < n; i++) out[i] = a[i];
}
