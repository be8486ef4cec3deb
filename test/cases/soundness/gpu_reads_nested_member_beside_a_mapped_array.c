// One member of a local struct is an array on the device, and the kernel reads a number in a nested struct.
#include <stdio.h>
struct Filter { float taps[8]; struct { float gain; } params; };
int main(void) {
  struct Filter f = {{1, 2, 3, 4, 5, 6, 7, 8}, {3}};
  float out[8];
#pragma weave gpu
  for (int i = 0; i < 8; i++) out[i] = f.taps[i] * f.params.gain;
  for (int i = 0; i < 8; i++) printf("%g\n", out[i]);
}
