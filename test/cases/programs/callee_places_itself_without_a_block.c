// The caller has no pragma around the call. The callee's own says which nest it belongs to.
// trace: (PPCC){2}
#include "case.h"

#pragma weave compute_at(out.io)
static void scale(int n, const float *in, float *mid) {
  for (int i = 0; i < n; i++) mid[i] = probe('P', in[i] * 0.3f);
}

void run(int n, const float *in, float *mid, float *out) {
  scale(n, in, mid);
  #pragma weave split(i, 2)
  for (int i = 0; i < n; i++) out[i] = probe('C', mid[i] + 1);
}

int main(void) {
  float in[4], mid[4], out[4];
  fill(in, 4);
  run(4, in, mid, out);
  show(out, sizeof out);
}
