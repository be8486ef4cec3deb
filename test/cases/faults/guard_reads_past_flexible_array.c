// dims[1] exists only if the rank is above 1.
#include "case.h"
#include <stdlib.h>

struct Shape {
  int rank;
  int dims[];
};

static void bump(const struct Shape *shape, float *out) {
#pragma weave parallel(y)
  for (int y = 0; y < shape->dims[0]; y++) {
    if (shape->rank > 1)
      for (int x = 0; x < shape->dims[1]; x++) out[y * 20 + x] += 1;
    else
      out[y * 20] = 0;
  }
}

int main(void) {
  float out[100];
  fill(out, 100);
  struct Shape *shape = malloc(sizeof *shape + sizeof(int));
  shape->rank = 1;
  shape->dims[0] = 5;
  bump(shape, out);
  free(shape);
  show(out, sizeof out);
}
