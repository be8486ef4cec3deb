// Windows that tests keep inside their image get lanes: of a run-time radius, along a signal, and under a flat counter.
// occurs: 11+ \*\(const f32x\d+ \*\)\(in_start
// optimized
#include "case.h"

// begin
static void box(int height, int width, int radius, const float *in, float *out) {
#pragma weave auto
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float sum = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
          if (y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width) sum += in[(y + dy) * width + x + dx];
      out[y * width + x] = sum;
    }
}

static void causal(int length, const float *in, float *out) {
#pragma weave auto
  for (int n = 0; n < length; n++) {
    float sum = 0;
    for (int tap = 0; tap < 8; tap++)
      if (n - tap >= 0) sum += in[n - tap] / (float)(tap + 1);
    out[n] = sum;
  }
}

static void flat(int height, int width, const float *in, float *out) {
#pragma weave auto
  for (int i = 0; i < height * width; i++) {
    float sum = in[i];
    if (i % width > 0) sum += in[i - 1];
    if (i / width < height - 1) sum += in[i + width];
    out[i] = sum;
  }
}
// end

int main(void) {
  static float in[70 * 150], out[70 * 150];
  fill(in, 70 * 150);
  for (int height = 0; height <= 70; height += height < 3 ? 1 : 67)
    for (int width = 0; width <= 150; width += width < 3 ? 1 : 49) {
      for (int radius = 0; radius <= 4; radius += 2) box(height, width, radius, in, out), show(out, sizeof out);
      causal(height * width, in, out), show(out, sizeof out);
      flat(height, width, in, out), show(out, sizeof out);
    }
}
