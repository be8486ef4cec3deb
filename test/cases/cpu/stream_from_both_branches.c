// Each iteration stores its element, in one branch or the other, so the stores can be streamed.
// occurs: 1+ nontemporal|movnt|_stream_
#include "case.h"

// begin
void smooth(int n, const float *in, float *out) {
#pragma weave vectorize(i) stream(out)
  for (int i = 0; i < n; i++) {
    if (i == 0 || i == n - 1) out[i] = in[i];
    else out[i] = in[i - 1] + in[i + 1];
  }
}
// end

int main(void) {
  float in[100], out[100];
  fill(in, 100);
  smooth(100, in, out), show(out, sizeof out);
}
