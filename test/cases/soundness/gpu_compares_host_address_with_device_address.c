// A kernel compares the address of an element with a pointer that it never follows.
// refused: gpu address
#include <stdio.h>
void mark(int n, const float *a, const float *pivot, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = &a[i] == pivot ? 0 : a[i];
}
int main(void) {
  float a[4] = {1, 2, 3, 4}, out[4];
  mark(4, a, a + 2, out);
  for (int i = 0; i < 4; i++) printf("%g\n", out[i]);
}
