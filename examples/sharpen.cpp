// Sharpens a picture of interleaved 8-bit RGB by the detail of its luminance.
//
//   parallel for each strip of 64 rows
//     for each row y of the strip, starting early
//       vector for x: a row of luminance, from pixels that shuffles take apart
//       vector for x: a row of its horizontal blur, in 16-bit lanes
//       vector for x: a row of the result, saturated and interleaved again
#include "harness.h"

#include <algorithm>
#include <cstdint>
#include <vector>

static uint8_t saturate(int value) { return static_cast<uint8_t>(std::clamp(value, 0, 255)); }

void sharpen(int h, int w, const uint8_t *in, uint8_t *out) {
  const int pitch = w + 2;
  std::vector<uint8_t> luma((h + 2) * pitch);
  std::vector<uint16_t> rows((h + 2) * w);

#pragma weave split(out.y, 64) compute_at(out.yi) parallel(yo) vectorize(x)
  {
    for (int y = 0; y < h + 2; y++)
      for (int x = 0; x < w + 2; x++) {
        const uint8_t *pixel = in + 3 * (y * pitch + x);
        luma[y * pitch + x] = static_cast<uint8_t>((77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8);
      }
    for (int y = 0; y < h + 2; y++)
      for (int x = 0; x < w; x++)
        rows[y * w + x] = luma[y * pitch + x] + 2 * luma[y * pitch + x + 1] + luma[y * pitch + x + 2];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        const uint16_t blurred = rows[y * w + x] + 2 * rows[(y + 1) * w + x] + rows[(y + 2) * w + x] + 8;
        const int detail = luma[(y + 1) * pitch + x + 1] - (blurred >> 4);
        out[3 * (y * w + x)] = saturate(in[3 * ((y + 1) * pitch + x + 1)] + 2 * detail);
        out[3 * (y * w + x) + 1] = saturate(in[3 * ((y + 1) * pitch + x + 1) + 1] + 2 * detail);
        out[3 * (y * w + x) + 2] = saturate(in[3 * ((y + 1) * pitch + x + 1) + 2] + 2 * detail);
      }
  }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 3000), w = size_argument(argc, argv, 2, 4000);
  uint8_t *in = random_bytes(3 * (h + 2) * (w + 2)), *out = random_bytes(3 * h * w);
  result(out, 3 * h * w);
  while (timing()) sharpen(h, w, in, out);
}
