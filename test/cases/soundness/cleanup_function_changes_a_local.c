// A cleanup function counts through a pointer to a local, which is taken for a constant.
#include <stdio.h>

static void count(int **done) { ++**done; }

static int number(int n, int *out) {
  int done = 0;
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
    __attribute__((cleanup(count), unused)) int *counted = &done;
    out[i] = done;
  }
  return done;
}

int main(void) {
  int out[8];
  const int done = number(8, out);
  printf("%d %d\n", done, out[7]);
}
