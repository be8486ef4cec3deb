// Streaming narrow elements that do not lie along the vector loop is refused, not skipped.
// refused: stream row
#include "case.h"
#include <stdint.h>

// begin
void to_rgb(int n, const uint8_t *gray, uint8_t *rgb) {
#pragma weave vectorize(i) stream(rgb)
  for (int i = 0; i < n; i++) {
    rgb[3 * i] = gray[i];
    rgb[3 * i + 1] = gray[i];
    rgb[3 * i + 2] = gray[i];
  }
}
// end

int main(void) {
  uint8_t gray[200], rgb[600];
  for (int i = 0; i < 200; i++) gray[i] = (uint8_t)next_random();
  to_rgb(200, gray, rgb), show(rgb, sizeof rgb);
}
