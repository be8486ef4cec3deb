// The fused loop stops the program, with its message, before the second stage uses the bad value.
#include "case.h"
#include <stdlib.h>

static void check(float size) {
  if (size < -5) {
    printf("bad size %a\n", size);
    exit(0);
  }
}

void inflate(int n, const float *size, float *out) {
  float mid[19];
  #pragma weave fuse
  {
    #pragma omp parallel for
    for (int i = 0; i < n; i++) {
      check(size[i]);
      mid[i] = size[i] * 0.3f;
    }
    #pragma omp parallel for
    for (int i = 0; i < n; i++) out[i] = mid[i] + 1.0f;
  }
}

int main(void) {
  float size[19], out[19];
  fill(size, 19);
  inflate(19, size, out);
  show(out, sizeof out);
  size[0] = -7;
  inflate(1, size, out);
  puts("not reached");
}
