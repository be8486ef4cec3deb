// A constant is stored in a packed array without a misaligned `float *`.
#include "case.h"

#include <stdlib.h>

struct __attribute__((packed)) Record {
  char kind;
  float weights[40];
};

static void weigh(int n, struct Record *record, const float *a, float *restrict out) {
#pragma weave split(i, 4)
  {
    for (int i = 0; i < n; i++) record->weights[i] = 0.3f;
    for (int i = 0; i < n; i++) out[i] = a[i] + record->weights[i] * 0.7f;
  }
}

int main(void) {
  static float a[40], out[40];
  struct Record *record = malloc(sizeof *record);
  fill(a, 40);
  weigh(40, record, a, out);
  show(out, sizeof out);
  free(record);
}
