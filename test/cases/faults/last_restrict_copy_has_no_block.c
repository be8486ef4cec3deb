// Each copy of a restrict pointer needs a block that holds no other statement's accesses.
// occurs: 2 \{\s*const float \*__restrict from =
#include "case.h"

static void increment(float *restrict to, const float *restrict from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

// begin
static void twice(float *a, float *b, int n) {
#pragma weave fuse vectorize
  {
    increment(b, a, n);
    increment(a, b, n);
  }
}
// end

int main(void) {
  float a[99], b[99];
  fill(a, 99);
  twice(a, b, 99);
  show(a, sizeof a);
}
