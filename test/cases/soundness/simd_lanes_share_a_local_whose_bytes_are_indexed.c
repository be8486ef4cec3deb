// A byte of a local scalar is picked by data. Under `omp simd` Clang gives all lanes one stack slot.
// optimized
#include <stdio.h>
__attribute__((noinline)) void channel(int n, const unsigned *pixels, const unsigned char *which, unsigned char *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    unsigned pixel = pixels[i];
    out[i] = ((unsigned char *)&pixel)[which[i] & 3];
  }
}
int main(void) {
  unsigned pixels[64];
  unsigned char which[64], out[64];
  for (int i = 0; i < 64; i++) pixels[i] = 0x01020304u * i, which[i] = i / 3;
  channel(64, pixels, which, out);
  for (int i = 0; i < 64; i++) printf("%d ", out[i]);
}
