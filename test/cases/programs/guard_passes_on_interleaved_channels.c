// The real and the imaginary parts of one array, each behind a pointer of its own.
// occurs: 1+ parallel
#include "case.h"

void differentiate(int n, const float *re, float *im) {
// begin
#pragma weave parallel(i)
  for (int i = 0; i < n - 1; i++) im[2 * i] = re[2 * i + 2] - re[2 * i];
// end
}

int main(void) {
  static float z[80];
  fill(z, 80);
  differentiate(40, z, z + 1);
  show(z, sizeof z);
}
