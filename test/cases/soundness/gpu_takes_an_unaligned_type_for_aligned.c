// Elements of a type with `aligned(1)` may lie anywhere, on a device too.
// may-refuse
#include "case.h"

typedef float Loose __attribute__((aligned(1)));

static void twice(int n, Loose *out, const Loose *in) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = in[i] * 2 + 1;
}

int main(void) {
  static _Alignas(16) char packet[900];
  twice(100, (Loose *)(packet + 1), (const Loose *)(packet + 403));
  show(packet, sizeof packet);
}
