// With some bounds a row reads what the row before, or the caller, left in the buffer. Those calls keep their order.
// fallback
#include "case.h"

void sweep(int h, int w, int first, int last, const float *in, float *line, float *out) {
#pragma weave parallel(y) scratch(line)
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) line[x] = in[y * w + x] * 0.3f;
    for (int x = first; x < last; x++) out[y * 16 + x] = line[x + 1] - line[x - 1];
    for (int x = first; x < last + 1; x++) line[x] = in[y] + x;
    for (int x = first; x < last; x++) out[y * 16 + x] += line[x + 1] - line[x];
  }
}

int main() {
  for (int h : {0, 1, 9})
    for (int first : {0, 1, 3})
      for (int last : {0, 3, 6, 7, 10}) {
        auto in = floats(9 * 7), line = floats(16), out = floats(9 * 16);
        sweep(h, 7, first, last, in.data(), line.data() + 1, out.data());
        show(out);
      }
}
