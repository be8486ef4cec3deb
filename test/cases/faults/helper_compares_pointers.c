// A helper skips the interaction of a body with itself by comparing its pointers, which have to stay what they were.
#include "case.h"

typedef struct { float x, mass; } Body;

static float force(const Body *a, const Body *b) {
  if (a == b) return 0;
  return b->mass / (b->x - a->x + 9);
}

void forces(const Body *bodies, float *out, int n) {
  #pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i] += force(&bodies[i], &bodies[j]);
}

int main(void) {
  static Body bodies[200];
  static float out[200];
  for (int i = 0; i < 200; i++) fill(&bodies[i].x, 1), fill(&bodies[i].mass, 1);
  forces(bodies, out, 200);
  show(out, sizeof out);
}
