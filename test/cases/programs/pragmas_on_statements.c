// A pragma stands before a call, an assignment from one, an `if`, a `while` and a `do`.
// trace: (PC){21}
#include "case.h"

static void both(int n, const float *in, float *mid, float *out) {
  for (int i = 0; i < n; i++) mid[i] = probe('P', in[i] * 0.3f);
  for (int i = 0; i < n; i++) out[i] += probe('C', mid[i]);
}

static float total(int n, const float *in, float *mid) {
  float sum = 0;
  for (int i = 0; i < n; i++) mid[i] = probe('P', in[i] * 0.7f);
  for (int i = 0; i < n; i++) sum += probe('C', mid[i]);
  return sum;
}

float run(int n, int wanted, const float *in, float *mid, float *out) {
  float sum;
  #pragma weave fuse
  both(n, in, mid, out);
  #pragma weave fuse
  sum = total(n, in, mid);
  #pragma weave fuse
  if (wanted) {
    for (int i = 0; i < n; i++) mid[i] = probe('P', in[i] + sum);
    for (int i = 0; i < n; i++) out[i] *= probe('C', mid[i]);
  }
  float left = 2;
  #pragma weave fuse(mid, out)
  while (left > 0.5f) {
    for (int i = 0; i < n; i++) mid[i] = probe('P', in[i] + left);
    for (int i = 0; i < n; i++) out[i] -= probe('C', mid[i]);
    left /= 2;
  }
  int step = 0;
  #pragma weave fuse(mid, out)
  do {
    for (int i = 0; i < n; i++) mid[i] = probe('P', out[i] * 0.3f);
    for (int i = 0; i < n; i++) out[i] += probe('C', mid[i]);
  } while (++step < 2);
  return sum;
}

int main(void) {
  float in[3], mid[3], out[3] = {0};
  fill(in, 3);
  printf("%a\n", run(3, 1, in, mid, out));
  show(out, sizeof out);
}
