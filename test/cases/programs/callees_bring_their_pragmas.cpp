// A callee places its nest by a stage of the caller, under the name of its own parameter. Another has a schedule that
// stands alone, which also applies where the caller's region takes its loops.
// trace: (PC){4}(PPCC){2}PPPP
#include "case.h"

static void scale(int n, const float *from, float *to, const float *user) {
  (void)user;
  #pragma weave compute_at(user.i)
  for (int i = 0; i < n; i++) to[i] = probe('P', from[i] * 0.3f);
}

#pragma weave split(i, 2)
static void shift(int n, const float *from, float *to) {
  for (int i = 0; i < n; i++) to[i] = probe('P', from[i] + 1);
}

void placed(int n, const float *in, float *mid, float *out) {
  #pragma weave stage(last)
  {
    scale(n, in, mid, out);
    for (int i = 0; i < n; i++) out[i] = probe('C', mid[i] + 1);
  }
}

void pulled(int n, const float *in, float *mid, float *out) {
  shift(n, in, mid);
  #pragma weave split(i, 2) compute_at(io)
  for (int i = 0; i < n; i++) out[i] += probe('C', mid[i]);
}

int main() {
  auto in = floats(4), mid = floats(4), out = floats(4);
  placed(4, in.data(), mid.data(), out.data());
  pulled(4, in.data(), mid.data(), out.data());
  shift(4, out.data(), mid.data());
  show(mid);
}
