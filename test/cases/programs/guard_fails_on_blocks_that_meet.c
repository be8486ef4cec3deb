// Two blocks of one matrix at every offset and with several pitches. Whichever way the guard goes, the result holds.
// fallback
// occurs: 1+ loopweave_apart
#include "case.h"

void turn(int h, int w, const float *in, int in_pitch, float *out, int out_pitch) {
// begin
#pragma weave reorder(x, y) reverse(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * out_pitch + x] = in[y * in_pitch + x] * 0.7f + out[y * out_pitch + x];
// end
}

int main(void) {
  static float whole[400];
  for (int in_pitch = -9; in_pitch <= 9; in_pitch++) {
    fill(whole, 400);
    for (int out_pitch = -9; out_pitch <= 9; out_pitch++)
      for (int offset = -40; offset <= 40; offset++) {
        turn(3, 1 + (offset & 3), whole + 200, in_pitch, whole + 200 + offset, out_pitch);
        for (int i = 100; i < 300; i++) whole[i] = whole[i] * 0.5f + 0.01f * (float)(i % 7);
      }
    show(whole, sizeof whole);
  }
}
