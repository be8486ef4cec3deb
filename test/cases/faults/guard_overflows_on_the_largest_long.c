// LONG_MAX stands for "no limit".
// fallback
#include "case.h"
#include <limits.h>

static void add(float *out, const float *in, long limit, long n) {
#pragma weave vectorize
  {
    const long count = n < limit ? n : limit;
    for (long i = 0; i < count; i++) out[i] += in[i];
  }
}

int main(void) {
  float out[99] = {0}, in[99];
  fill(in, 99);
  add(out, in, LONG_MAX, 99);
  show(out, sizeof out);
}
