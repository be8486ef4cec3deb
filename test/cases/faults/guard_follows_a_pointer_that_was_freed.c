// That `image` was valid earlier in the function does not show that it still is.
#include "case.h"
#include <stdlib.h>

struct Image {
  int w, h;
};

static void finish(struct Image *image, int keep, float *out, const float *in) {
  const int h = image->h;
  if (!keep) free(image);
#pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < (keep ? image->w : 9); x++) out[y * 9 + x] += in[x];
}

int main(void) {
  float out[27] = {0}, in[9];
  fill(in, 9);
  struct Image *image = malloc(sizeof *image);
  *image = (struct Image){3, 3};
  finish(image, 1, out, in);
  finish(image, 0, out, in);
  show(out, sizeof out);
}
