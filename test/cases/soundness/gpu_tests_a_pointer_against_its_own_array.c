// `other` is only compared. It is translated to a device address, while `a` keeps the host's.
// refused: gpu address
#include <stdio.h>
void add(int n, const float *a, const float *other, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = a[i] + (other == a);
}
int main(void) {
  float a[4] = {1, 2, 3, 4}, out[4];
  add(4, a, a, out);
  for (int i = 0; i < 4; i++) printf("%g\n", out[i]);
}
