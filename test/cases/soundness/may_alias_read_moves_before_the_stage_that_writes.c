// A declaration between two stages reads a float's bits through a may_alias type, after the first stage has stored it.
#include <stdio.h>

typedef unsigned __attribute__((may_alias)) bits;

static void quantize(int n, const float *in, float *scaled, int *out) {
#pragma weave compute_at(out.i)
  for (int i = 0; i < n; i++)
    scaled[i] = in[i] * 2;
  const unsigned exponent = *(bits *)scaled >> 23;
  for (int i = 0; i < n; i++)
    out[i] = (int)scaled[i] + (int)exponent;
}

int main(void) {
  float in[4] = {1, 2, 3, 4}, scaled[4] = {0};
  int out[4];
  quantize(4, in, scaled, out);
  printf("%d %d\n", out[0], out[3]);
}
