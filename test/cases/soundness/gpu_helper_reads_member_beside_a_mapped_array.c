// A helper that is written out in the kernel gets the address of a local struct with an array and a number.
// may-refuse
#include <stdio.h>
struct Filter { float taps[8]; float gain; };
static inline float tap(const struct Filter *f, int i) { return f->taps[i] * f->gain; }
int main(void) {
  struct Filter f = {{1, 2, 3, 4, 5, 6, 7, 8}, 3};
  float out[8];
#pragma weave gpu
  for (int i = 0; i < 8; i++) out[i] = tap(&f, i);
  for (int i = 0; i < 8; i++) printf("%g\n", out[i]);
}
