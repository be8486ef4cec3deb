// The size in the typedef is evaluated, so the bound is 9.
#include "case.h"

int main(void) {
  static float a[40];
  int n = 8;
  typedef float (*Rows)[++n];
  const Rows rows = 0;
  (void)rows;
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) a[i] = 1;
  show(a, sizeof a);
}
