#include "case.h"

struct __attribute__((packed)) Header {
  char kind;
  int width;
  float gain;
};

static void scale(float *a, struct Header *header) {
#pragma weave parallel vectorize
  for (int x = 0; x < header->width; x++) a[x] *= header->gain;
}

int main(void) {
  float a[11];
  fill(a, 11);
  scale(a, &(struct Header){1, 11, -2});
  show(a, sizeof a);
}
