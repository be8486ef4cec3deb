// A helper that stays a call reads a global, which the kernel's own text also uses.
// refused: gpu call
#include <stdio.h>
typedef struct { float x, y; } Vec;
static float dt;
static Vec step(int i) { return (Vec){dt * i, 1}; }
int main(void) {
  float out[8];
  dt = 0.5f;
#pragma weave gpu
  for (int i = 0; i < 8; i++) out[i] = step(i).x + dt;
  for (int i = 0; i < 8; i++) printf("%g\n", out[i]);
}
