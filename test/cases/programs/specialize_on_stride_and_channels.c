// Each condition gets a version of its own, and other calls take the general one.
// occurs: 1+ stride == 1
// occurs: 1+ channels == 3
// occurs: 3+ parallel
#include "case.h"

void brighten(int n, int channels, int stride, const float *in, float *out) {
// begin
#pragma weave specialize(stride == 1 && channels == 1) specialize(channels == 3) parallel(i)
  for (int i = 0; i < n; i++)
    for (int c = 0; c < channels; c++) out[i * channels + c] = in[i * stride * channels + c] * 0.3f + (float)channels;
// end
}

int main(void) {
  static float in[400], out[200];
  for (int channels = 1; channels < 5; channels++)
    for (int stride = 1; stride < 3; stride++) {
      fill(in, 400);
      brighten(41, channels, stride, in, out);
      show(out, sizeof out);
    }
}
