// Temporaries that only called functions touch are still recomputed by each thread, and never allocated.
// occurs: 0 std::vector<float> \w+\(
#include "case.h"
#include <cassert>

static inline int at(int y, int x, int w) { return y * w + x; }
[[maybe_unused]] static void put(float *image, int w, int y, int x, float value) { image[at(y, x, w)] = value; }

[[maybe_unused]] static float sample(const std::vector<float> &image, int h, int w, int y, int x) {
  if (y < 0 || y >= h) return 0;
  assert(x >= 0 && x < w);
  return image[at(y, x, w)];
}

namespace stencil {
constexpr float Centre = 2;
template <class T> T column(const std::vector<T> &image, int h, int w, int y, int x) {
  T above = sample(image, h, w, y - 1, x), below = sample(image, h, w, y + 1, x);
  return above + below - Centre * image[y * w + x];
}
} // namespace stencil

struct View {
  const float *first;
  int pitch;
  float pair(int y, int x) const { return first[y * pitch + x] + first[(y + 1) * pitch + x]; }
};

[[maybe_unused]] static float sum_of_three(const float *p, int stride) {
  float sum = 0;
  for (int k = 0; k < 3; k++) sum += p[k * stride];
  return sum;
}

// begin
void nested_helpers(int h, int w, const float *in, float *out) {
  std::vector<float> mid(h * w);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) put(mid.data(), w, y, x, View{in, w}.pair(y, x));
  #pragma split(y, 4) parallel(yo) compute_at(yi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = stencil::column(mid, h, w, y, x);
}

void loop_in_helper(int h, int w, const float *in, float *out) {
  std::vector<float> mid((h + 2) * w);
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++) mid[y * w + x] = in[y * w + x] * 3;
  #pragma split(y, 4) parallel(yo) compute_at(yi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] += sum_of_three(mid.data() + y * w + x, w);
}
// end

int main() {
  for (int h : {0, 1, 4, 11})
    for (int w : {0, 1, 5}) {
      auto in = floats((h + 2) * w), out = floats(h * w);
      nested_helpers(h, w, in.data(), out.data());
      show(out);
      loop_in_helper(h, w, in.data(), out.data());
      show(out);
    }
}
