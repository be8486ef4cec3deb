// One member of a local struct is an array on the device, and a macro names another.
#include <stdio.h>
struct State { float a[8]; float gain; };
#define GAIN(s) (s).gain
#define SCALED(x) ((x) * s.gain)
int main(void) {
  struct State s = {{1, 2, 3, 4, 5, 6, 7, 8}, 3};
#pragma weave gpu
  for (int i = 0; i < 8; i++) s.a[i] += GAIN(s);
  for (int i = 0; i < 8; i++) printf("%g\n", s.a[i]);
}
