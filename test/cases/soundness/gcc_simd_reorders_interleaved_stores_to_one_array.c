// The guard admits b == c. Under `omp simd` GCC then sinks the store to b[2 * i] below the one to c[2 * i].
#include <stdio.h>
__attribute__((noinline)) void spread(int n, const unsigned char *a, unsigned char *b, unsigned char *c) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    b[2 * i] = a[i];
    c[2 * i] = a[i] + 1;
    b[2 * i + 1] = a[i] + 2;
  }
}
int main(void) {
  unsigned char a[40], out[80];
  for (int i = 0; i < 40; i++) a[i] = 3 * i;
  spread(40, a, out, out);
  for (int i = 0; i < 80; i++) printf("%d ", out[i]);
}
