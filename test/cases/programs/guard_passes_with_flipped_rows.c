// A bottom-up image has a negative pitch. The second call works in place, and the third on the two fields of one frame.
// occurs: 1+ parallel
#include "case.h"

void scale(int h, int w, const float *in, long in_pitch, float *out, long out_pitch) {
// begin
#pragma weave parallel(y) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * out_pitch + x] = in[y * in_pitch + x] * 0.7f;
// end
}

int main(void) {
  static float a[10 * 16], b[10 * 16];
  fill(a, 160);
  scale(10, 13, a, 16, b + 9 * 16, -16);
  scale(10, 13, b, 16, b, 16);
  scale(5, 13, b, 32, b + 16, 32);
  show(b, sizeof b);
}
