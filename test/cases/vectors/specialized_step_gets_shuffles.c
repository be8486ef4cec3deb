// occurs: 1+ shuffle
#include "case.h"

// begin
static void to_pixels(unsigned char *out, const unsigned char *grey, int count, int step) {
#pragma weave specialize(step == 4) vectorize(i)
  for (int i = 0; i < count; i++) {
    out[0] = grey[i];
    out[1] = grey[i] / 2;
    out[2] = 255 - grey[i];
    out[3] = 255;
    out += step;
  }
}
// end

int main(void) {
  unsigned char grey[70], out[70 * 5] = {0};
  for (int i = 0; i < 70; i++) grey[i] = next_random();
  for (int step = 4; step <= 5; step++) {
    to_pixels(out, grey, 70, step);
    show(out, sizeof out);
  }
}
