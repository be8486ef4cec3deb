// `base` is never followed, but points into an array that is on the device.
// refused: gpu address
#include <stdio.h>
void index_of(int n, float *base, const float *a, float **at) {
#pragma weave gpu
  for (int i = 0; i < n; i++) at[i] = base + (a[i] > 0 ? i : 0);
}
int main(void) {
  float a[4] = {1, -2, 3, 4}, *at[4];
  index_of(4, a, a, at);
  for (int i = 0; i < 4; i++) printf("%d\n", at[i] == &a[a[i] > 0 ? i : 0]);
}
