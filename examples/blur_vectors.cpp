// The kernel and schedule of blur.cpp, spelled with vectors and size_t. It turns into the same loops.
#include "harness.h"

#include <vector>

void blur(std::size_t h, std::size_t w, const std::vector<float> &in, std::vector<float> &out) {
  const std::size_t pitch = w + 2;
  std::vector<float> tmp((h + 2) * w);

#pragma compute_at(out.yi) vectorize(x)
  for (std::size_t y = 0; y < h + 2; ++y)
    for (std::size_t x = 0; x < w; ++x)
      tmp[y * w + x] = (in[y * pitch + x] + in[y * pitch + x + 1] + in[y * pitch + x + 2]) * (1.0f / 3);

#pragma split(y, 64) parallel(yo) vectorize(x) stream(out, 1 << 24)
  for (std::size_t y = 0; y < h; ++y)
    for (std::size_t x = 0; x < w; ++x)
      out[y * w + x] = (tmp[y * w + x] + tmp[(y + 1) * w + x] + tmp[(y + 2) * w + x]) * (1.0f / 3);
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 4096), w = size_argument(argc, argv, 2, 4096);
  std::vector<float> in((h + 2) * (w + 2)), out(h * w);
  fill_random(in.data(), in.size());
  result(out.data(), sizeof(float) * out.size());
  while (timing()) blur(h, w, in, out);
}
