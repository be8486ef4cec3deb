// MAX names its argument twice, so whether the call runs again depends on the maximum so far.
// may-refuse
#include "case.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

static int relax(int *u, int i) {
  const int change = u[i] / 2;
  u[i] -= change;
  return change;
}

static int sweep(int *u, int n) {
  int most = 0;
#pragma weave parallel
  for (int i = 0; i < n; i++) most = MAX(most, relax(u, i));
  return most;
}

int main(void) {
  int u[99];
  fill_int(u, 99, 1000);
  printf("%d\n", sweep(u, 99));
  show(u, sizeof u);
}
