#include "frames.h"

#include <stdlib.h>

void smooth(int h, int w, const float *in, float *out) {
  float *rows = malloc(sizeof(float) * (h + 2) * w);
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++)
      rows[y * w + x] = (in[y * (w + 2) + x] + in[y * (w + 2) + x + 1] + in[y * (w + 2) + x + 2]) / 3;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = (rows[y * w + x] + rows[(y + 1) * w + x] + rows[(y + 2) * w + x]) / 3;
  free(rows);
}
