// A 3 x 3 box blur in two passes. The image between them shrinks to a ring of rows for each thread.
//
//   parallel for each strip of 64 rows
//     vector for x: ring[y][x] = ... for the two rows above the strip
//     for each row y of the strip
//       vector for x: ring[y + 2][x] = ..., out[y][x] = ring[y][x] + ring[y + 1][x] + ring[y + 2][x] ...
#include "harness.h"

#include <vector>

void blur(int h, int w, const float *in, float *out) {
  std::vector<float> tmp((h + 2) * w);

#pragma compute_at(out.yi) vectorize(x)
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++)
      tmp[y * w + x] = (in[y * (w + 2) + x] + in[y * (w + 2) + x + 1] + in[y * (w + 2) + x + 2]) * (1.0f / 3);

#pragma split(y, 64) parallel(yo) vectorize(x) stream(out, 1 << 24)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = (tmp[y * w + x] + tmp[(y + 1) * w + x] + tmp[(y + 2) * w + x]) * (1.0f / 3);
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 4096), w = size_argument(argc, argv, 2, 4096);
  float *in = random_floats((h + 2) * (w + 2)), *out = random_floats(h * w);
  result(out, sizeof(float) * h * w);
  while (timing()) blur(h, w, in, out);
}
