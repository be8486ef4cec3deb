// Under `omp simd` the stores to the channels of a pixel are joined, past a read of the whole word.
// optimized
#include <stdio.h>
typedef union { unsigned word; struct { unsigned char r, g, b, a; } c; } Pixel;
__attribute__((noinline)) void paint(int n, Pixel *p, unsigned *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    p[i].c.r = 1;
    p[i].c.g = 2;
    out[i] = p[i].word;
    p[i].c.b = 3;
    p[i].c.a = 4;
  }
}
int main(void) {
  static Pixel p[128];
  unsigned out[128];
  paint(128, p, out);
  for (int i = 0; i < 128; i++) printf("%x ", out[i]);
}
