// A refusal tells a conflict that occurs from one that cannot be ruled out, and offers only what helps.
// RUN: not %loopweave check %s -- 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=note:

void scatter(int n, const int *to, float *out) {
  // CHECK: :[[@LINE+5]]:{{[0-9]+}}: error: parallel(i) might change the order of the writes to out[to[i]]
  // CHECK: :[[@LINE+5]]:31: note: cannot tell which elements out[to[i]] touches
  // CHECK: note: out[0] may be written here at i = 0
  // CHECK: note: and written here at i = 1, which could now run at the same time
  // CHECK: note: if you know that the iterations are independent, OpenMP's own 'parallel for'
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) out[to[i]] = i;
}

void certainComesFirst(int n, const int *to, float *out, float *a) {
  // CHECK: error: parallel(i) could read a[i - 1] before it is written
  // CHECK: note: a[1] is written here at i = 1
  // CHECK: note: and read here at i = 2
#pragma weave parallel(i)
  for (int i = 1; i < n; i++) {
    out[to[i]] = i;
    a[i] = a[i - 1];
  }
}

void farEnough(int n, int k, float *a) {
  // CHECK: error: reverse(i) would read a[i] before it is written
  // CHECK: note: a[1] is written here at i = 0
  // CHECK: note: and read here at i = 1
  // CHECK: note: assume(k >= n) makes this legal, and leaves other calls to the original loops
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) a[i + k] = a[i];
}

void rowBuffer(int h, int w, float *line, float *out) {
  // CHECK: error: parallel(y) would change the order of the writes to line[x]
  // CHECK: note: line[0] is written here at y = 0, x = 0
  // CHECK: note: and written here at y = 1, x = 0
  // CHECK: note: scratch(line) permits that, if nothing reads what these loops leave in line
#pragma weave parallel(y)
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) line[x] = y + x;
    for (int x = 0; x < w; x++) out[y * w + x] = line[w - 1 - x];
  }
}

void table(int n, float *restrict gain, int *restrict out) {
  // CHECK: error: fuse(gain.i, out.i) comes to nothing: the stages cannot overlap, because of gain
  // CHECK: note: cannot tell which elements gain[out[i]] touches
  // CHECK: note: so this has to wait for all that it might need
#pragma weave fuse(gain.i, out.i)
  {
    for (int i = 0; i < n; i++) gain[i] = i;
    for (int i = 0; i < n; i++) out[i] = gain[out[i]];
  }
}

// The conflict occurs only with sizes that the guard leaves to the original loops.
void excluded(int n, int k, float *a) {
#pragma weave parallel(i) assume(k >= n || k <= -n)
  for (int i = 0; i < n; i++) a[i] = a[i + k];
}
