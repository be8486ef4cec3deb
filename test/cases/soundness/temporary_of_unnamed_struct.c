// The buffer's element type has no name.
#include "case.h"

void run(const float *in, float *out) {
  struct { float a, b; } t[21];
  #pragma weave compute_at(out.i)
  for (int i = 0; i < 21; i++) {
    t[i].a = in[i];
    t[i].b = in[i] * 2;
  }
  for (int i = 0; i < 20; i++) out[i] = t[i].a + t[i + 1].b;
}

int main(void) {
  float in[21], out[20];
  fill(in, 21);
  run(in, out);
  show(out, sizeof out);
}
