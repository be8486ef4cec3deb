// Each malformed pragma gets one error, at the token to blame.
// RUN: not %loopweave check "%s" -- -ferror-limit=0 2>&1 | FileCheck "%s" --implicit-check-not=error:

void malformed(int n, float *a) {
// CHECK: :[[@LINE+1]]:21: error: too many arguments for split; write split(loop, size)
#pragma split(i, 4, 5)
// CHECK: :[[@LINE+1]]:14: error: expected a directive
#pragma weave
// CHECK: :[[@LINE+1]]:27: error: expected ')'
#pragma weave split(i, (4)
// CHECK: :[[@LINE+1]]:26: error: reorder needs a name here, not '3'
#pragma weave reorder(i, 3)
// CHECK: :[[@LINE+1]]:15: error: unknown directive 'vectorise'; did you mean 'vectorize'?
#pragma weave vectorise
// CHECK: :[[@LINE+1]]:15: error: unknown directive 'memoize'; the directives are fuse, split,
#pragma weave memoize
// CHECK: :[[@LINE+1]]:27: error: 'as' names the loops that a directive makes, and parallel makes none
#pragma weave parallel(i) as(k)
// CHECK: :[[@LINE+1]]:27: error: 'as' gives the name 'k' to two loops
#pragma split(i, 2) as(k, k)
// CHECK: :[[@LINE+1]]:15: error: stage needs an argument
#pragma weave stage
  for (int i = 0; i < n; i++) a[i] = 0;

// CHECK: :[[@LINE+1]]:1: error: this pragma must stand before a statement that holds loops
#pragma fuse
  int left = n;
// CHECK: :[[@LINE+1]]:1: error: this pragma must stand before
#pragma fuse
  a[left] = 0;
// CHECK: :[[@LINE+1]]:1: error: this pragma must stand before
#pragma fuse
}

// CHECK: :[[@LINE+1]]:1: error: this pragma must stand before
#pragma fuse
