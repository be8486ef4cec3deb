// A store to the real part does not end the life of the value that the region leaves.
// occurs: 1+ i = .*-i_index
#include "case.h"

// begin
static float last(int n, float *a) {
  float _Complex z = 0;
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    z = __builtin_complex(a[i], a[i] * 2);
    a[i] = __imag__ z;
  }
  __real__ z = 0;
  return __imag__ z;
}
// end

int main(void) {
  float a[9];
  fill(a, 9);
  printf("%a\n", last(9, a));
}
