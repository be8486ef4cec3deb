// A pointer or a size in an array element is read early only where the original reads it, and wherever any stage does.
// fallback
#include "case.h"

struct Layer {
  int width;
  float *data;
};

void two_lengths(int h, int w, int k, const struct Layer *layers, float *out) {
  #pragma weave split(i, 2) reverse(io)
  {
    for (int i = 0; i < h; i++) out[i] = layers[k].data[i];
    for (int i = 0; i < w; i++) out[i] = layers[k].data[i] * 2;
  }
}

void width_of_the_first(int h, const struct Layer *layers, float *out) {
  #pragma weave tile(y, x, 2, 4)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < layers[0].width; x++) out[y * 8 + x] += 1;
}

int main(void) {
  static const int sizes[][2] = {{0, 5}, {3, 0}, {2, 7}};
  for (int s = 0; s < 3; s++) {
    const int h = sizes[s][0], w = sizes[s][1];
    float other[24], out[24];
    fill(other, 24), fill(out, 24);
    const struct Layer layers[] = {{w, other}, {w, out + 1}};
    for (int k = 0; k < 2; k++) two_lengths(h, w, k, layers, out), show(out, sizeof out);
    width_of_the_first(h, h ? layers : layers + 2, out), show(out, sizeof out);
  }
}
