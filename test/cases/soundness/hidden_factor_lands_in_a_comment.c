// A stored constant is hidden from the optimizer, also where a comment ends its line.
// occurs: 1+ hidden_one \*
#include "case.h"

// begin
static void blend(int n, float *out) {
  float weight[40];
#pragma weave inline(weight)
  {
    for (int i = 0; i < n; i++) weight[i] = 0.3f; // The same for all.
    for (int i = 0; i < n; i++) out[i] = weight[i] * 0.7f + out[i];
  }
}
// end

int main(void) {
  static float out[30];
  blend(30, out);
  show(out, sizeof out);
}
