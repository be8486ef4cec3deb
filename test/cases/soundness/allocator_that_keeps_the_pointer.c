// These allocators let another name see the memory, so the array has to keep its contents.
#include "case.h"
#include <stdlib.h>

static float *last, pool[16];

static float *remembering(size_t count) {
  float *memory = malloc(count * sizeof(float));
  last = memory;
  return memory;
}

static float *pooled(size_t count) {
  if (count <= 16) return pool;
  return malloc(count * sizeof(float));
}

static void showAndFree(float *memory) {
  show(memory, 16 * sizeof(float));
  free(memory);
}

void run(const float *in, float *out) {
  float *a = remembering(16), *b = pooled(16);
  float *c = malloc(16 * sizeof(float));
#pragma weave fuse
  {
    for (int i = 0; i < 16; i++) a[i] = in[i] * 3;
    for (int i = 0; i < 16; i++) b[i] = a[i] + 1;
    for (int i = 0; i < 16; i++) c[i] = b[i] * b[i];
    for (int i = 0; i < 16; i++) out[i] = c[i] - 1;
  }
  showAndFree(c);
}

int main(void) {
  float in[16], out[16];
  fill(in, 16);
  run(in, out);
  show(out, sizeof out), show(pool, sizeof pool), show(last, sizeof out);
  free(last);
}
