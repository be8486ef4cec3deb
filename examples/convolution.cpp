// A 3 x 3 convolution layer with bias and ReLU, channels last. The scalar sum becomes a tile of registers.
//
//   parallel for y, for each 6 pixels, for each two vectors of filters
//     tile = bias
//     for dy, dx, c: six pixels written out, vector for those filters: tile += in * weights
//     out = max(tile, 0)
#include "harness.h"

#include <algorithm>

constexpr int Channels = 32, Filters = 32;

// Two vectors.
#ifdef __AVX512F__
constexpr int Columns = 32;
#else
constexpr int Columns = 16;
#endif

void convolution(int h, int w, const float *in, const float *weights, const float *bias, float *out) {
#pragma weave tile(x, f, 6, Columns) reorder(y, xo, fo, dy, dx, c, xi, fi) parallel(y) unroll(xi) vectorize(fi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int f = 0; f < Filters; f++) {
        float sum = bias[f];
        for (int dy = 0; dy < 3; dy++)
          for (int dx = 0; dx < 3; dx++)
            for (int c = 0; c < Channels; c++)
              sum += in[((y + dy) * (w + 2) + x + dx) * Channels + c] *
                     weights[((dy * 3 + dx) * Channels + c) * Filters + f];
        out[(y * w + x) * Filters + f] = std::max(sum, 0.0f);
      }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 384), w = size_argument(argc, argv, 2, 384);
  float *in = signed_floats((h + 2) * (w + 2) * Channels), *weights = signed_floats(9 * Channels * Filters);
  float *bias = signed_floats(Filters), *out = random_floats(h * w * Filters);
  result(out, sizeof(float) * h * w * Filters);
  while (timing()) convolution(h, w, in, weights, bias, out);
}
