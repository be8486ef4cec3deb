// `middle` is known to point into a, so the comparison counts as safe. The kernel compares host and device addresses.
// may-refuse
#include <stdio.h>
void halves(int n, const float *a, float *out) {
  const float *middle = a + 2;
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = a[i] + (a + i < middle ? 100 : 0);
}
int main(void) {
  float a[6] = {1, 2, 3, 4, 5, 6}, out[6];
  halves(6, a, out);
  for (int i = 0; i < 6; i++) printf("%g ", out[i]);
}
