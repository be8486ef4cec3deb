// The helper names only AMPLIFY, but that expands to GAIN, which has another value at the call.
#include "case.h"

#define AMPLIFY(x) ((x) * GAIN)
#define GAIN 2
static void first(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = AMPLIFY(in[i]);
}
#undef GAIN
#define GAIN 3

void run(int n, const float *in, float *out) {
  float t[20];
  #pragma weave fuse
  {
    first(n, in, t);
    for (int i = 0; i < n; i++) out[i] = AMPLIFY(t[i]);
  }
}

int main(void) {
  float in[20], out[20];
  fill(in, 20);
  run(20, in, out);
  show(out, sizeof out);
}
