// Neither `(c ? t : u) = 3` nor a store to one byte of t ends the life of the value that the region leaves in it.
// occurs: 2+ i = .*-i_index
#include "case.h"

// begin
static float pick(int n, float *a) {
  float t = 0, u = 1;
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    t = a[i];
    a[i] = t * t;
  }
  (n > 50 ? t : u) = 3;
  return t + u;
}

static int low_byte(int n, int *a) {
  int t = 0;
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    t = a[i] * 1000;
    a[i] = t + 1;
  }
  *(unsigned char *)&t = 0;
  return t;
}
// end

int main() {
  printf("%a\n", pick(9, floats(9).data()));
  printf("%d\n", low_byte(9, ints(9).data()));
}
