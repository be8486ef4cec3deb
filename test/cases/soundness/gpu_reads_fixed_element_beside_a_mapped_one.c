// q[0].scale stays as written, though only q[k & 1] is mapped.
#include <stdio.h>
struct Filter { float w[4], scale; };
void apply(int n, int k, float *out) {
  struct Filter q[2] = {{{1, 2, 3, 4}, 2}, {{5, 6, 7, 8}, 3}};
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = q[k & 1].w[i & 3] + q[0].scale;
}
int main(void) {
  float out[8];
  apply(8, 1, out);
  for (int i = 0; i < 8; i++) printf("%g ", out[i]);
}
