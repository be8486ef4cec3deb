// One generated expression of 2,048 terms, which Clang and GCC compile. The rewriter must not crash.
#include "case.h"

#define T4 x + x + x + x
#define T16 T4 + T4 + T4 + T4
#define T64 T16 + T16 + T16 + T16
#define T256 T64 + T64 + T64 + T64
#define T1024 T256 + T256 + T256 + T256

void add_up(int n, const float *in, float *out) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    const float x = in[i];
    out[i] = T1024 + T1024;
  }
}

int main(void) {
  float in[20], out[20];
  fill(in, 20);
  add_up(20, in, out);
  show(out, sizeof out);
}
