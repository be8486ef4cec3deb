// A stage that is fused at half its pace has two iterations in each one of the vector loop. All of them run.
// count: P=20
#include "case.h"

void halve(int n, const int *in, int *wide, int *out, int *bits) {
  int all = 0;
#pragma weave fuse distribute(i) vectorize(i, 4)
  {
    for (int i = 0; i < 2 * n; i++) {
      wide[i] = probe('P', in[i]);
      all |= in[i];
    }
    for (int i = 0; i < n; i++) out[i] = wide[2 * i] - wide[2 * i + 1];
  }
  *bits = all;
}

int main(void) {
  int in[20], wide[20], out[10], bits;
  for (int i = 0; i < 20; i++) in[i] = i * i;
  halve(10, in, wide, out, &bits);
  printf("%d %d %d\n", bits, out[9], wide[19]);
}
