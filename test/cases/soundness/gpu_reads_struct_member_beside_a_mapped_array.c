// One member of a local struct is an array on the device, and the kernel copies another that is a struct.
#include <stdio.h>
typedef struct { float x, y; } Vec;
struct World { Vec force[8]; Vec gravity; };
int main(void) {
  struct World w = {{{0, 0}}, {1, -9}};
#pragma weave gpu
  for (int i = 0; i < 8; i++) {
    Vec g = w.gravity;
    w.force[i] = g;
    w.force[i].x += i;
  }
  for (int i = 0; i < 8; i++) printf("%g %g\n", w.force[i].x, w.force[i].y);
}
