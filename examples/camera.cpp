// A camera's preview: a Bayer mosaic of 16-bit samples becomes 8-bit RGB at half the size.
//
//   parallel for each strip of 64 rows
//     for each row y of the strip, starting early
//       vector for x: a row of each colour, from samples that shuffles take apart, less the black level
//       vector for x: a row of the result: interpolated, through the colour matrix, saturated and interleaved
#include "harness.h"

#include <algorithm>
#include <cstdint>
#include <vector>

static uint16_t level(uint16_t sample) { return static_cast<uint16_t>(std::clamp<int>(sample, 64, 4095) - 64); }
static uint8_t display(int value) { return static_cast<uint8_t>(std::clamp(value >> 12, 0, 255)); }

void camera(int h, int w, const uint16_t *raw, uint8_t *out) {
  const int pitch = w + 1;
  std::vector<uint16_t> red((h + 1) * pitch), green((h + 1) * pitch), blue((h + 1) * pitch);

#pragma weave split(out.y, 64) compute_at(out.yi) parallel(yo) vectorize(x)
  {
    for (int y = 0; y < h + 1; y++)
      for (int x = 0; x < w + 1; x++) {
        const uint16_t *upper = raw + 2 * y * (2 * pitch) + 2 * x, *lower = upper + 2 * pitch;
        red[y * pitch + x] = level(upper[0]);
        green[y * pitch + x] = (level(upper[1]) + level(lower[0]) + 1) >> 1;
        blue[y * pitch + x] = level(lower[1]);
      }
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        const int at = y * pitch + x, below = at + pitch;
        const uint16_t r = 9 * red[below + 1] + 3 * (red[below] + red[at + 1]) + red[at];
        const uint16_t g = 4 * (green[below + 1] + green[below] + green[at + 1] + green[at]);
        const uint16_t b = blue[below + 1] + 3 * (blue[below] + blue[at + 1]) + 9 * blue[at];
        out[3 * (y * w + x)] = display(27 * r - 8 * g - 3 * b);
        out[3 * (y * w + x) + 1] = display(25 * g - 4 * r - 5 * b);
        out[3 * (y * w + x) + 2] = display(26 * b - r - 9 * g);
      }
  }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 1500), w = size_argument(argc, argv, 2, 2000);
  const int samples = 4 * (h + 1) * (w + 1);
  uint16_t *raw = static_cast<uint16_t *>(allocate(sizeof(uint16_t) * samples));
  for (int i = 0; i < samples; i++) raw[i] = static_cast<uint16_t>((scramble(i) >> 8) % 4200);
  uint8_t *out = random_bytes(3 * h * w);
  result(out, 3 * h * w);
  while (timing()) camera(h, w, raw, out);
}
