// A misplaced `auto` is no error.
#include "case.h"

void run(float *a, int n) {
  #pragma weave auto
again:
  for (int i = 0; i < n; i++) a[i] += 1;
  if (a[0] < 3) goto again;
}

int main(void) {
  float a[20];
  fill(a, 20);
  run(a, 20);
  show(a, sizeof a);
}
