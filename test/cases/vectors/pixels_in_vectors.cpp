// Saturating casts, members of pixels, accessors, rings, inlined stages and stores that must not touch other elements.
// occurs: 1+ loopweave_sqrt_f32
// occurs: 1+ loopweave_store_if_f32
// occurs: 1+ loopweave_floor_f32
// occurs: 3+ \*\(u8x4 \*\)\(out_start
// optimized
#include "case.h"
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

struct Rgb {
  uint8_t r, g, b;
};

template <class T> T saturate(float v) {
  if constexpr (std::numeric_limits<T>::is_integer)
    return static_cast<T>(std::clamp<float>(v + 0.5f, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  return v;
}

struct Image {
  int width;
  std::vector<float> cells;
  float operator()(int y, int x) const { return cells[y * width + x]; }
};

// begin
void balance(int n, const Rgb *in, Rgb *out, const float *gain) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    out[i].r = saturate<uint8_t>(gain[0] * in[i].r);
    out[i].b = saturate<uint8_t>(gain[2] * in[i].b);
    out[i].g = saturate<uint8_t>(gain[1] * in[i].g - 20);
  }
}

void edges(int h, int w, const Image &in, const float *bias, int16_t *out, float *strong) {
  std::vector<float> dx(h * w), size(h * w);
#pragma weave inline
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w - 1; x++) dx[y * w + x] = in(y, x + 1) - in(y, x);
#pragma weave compute_at(out.yi) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w - 1; x++) size[y * w + x] = std::sqrt(dx[y * w + x] * dx[y * w + x] + (bias ? bias[x] : 1));
#pragma weave split(y, 4) parallel(yo) vectorize(x)
  for (int y = 1; y < h; y++)
    for (int x = 0; x < w - 1; x++) {
      const float change = size[y * w + x] - size[(y - 1) * w + x];
      out[y * w + x] = saturate<int16_t>(std::floor(change * 90) * 1000);
      if (x > 0 && change > 0.1f) strong[y * (w - 2) + x - 1] = change;
    }
}
// end

int main() {
  for (int w : {3, 9, 70}) {
    const float gain[] = {1.7f, 0.9f, 1.2f};
    std::vector<Rgb> in(w), out(w);
    for (Rgb &each : in) each = {uint8_t(next_random()), uint8_t(next_random()), uint8_t(next_random())};
    balance(w, in.data(), out.data(), gain), balance(w, in.data(), in.data(), gain);
    show(in), show(out);
    std::vector<int16_t> steps(10 * w);
    std::vector<float> strong = floats(10 * (w - 2)), bias(w - 1, 0.25f);
    for (const float *each : {(float *)nullptr, bias.data()}) {
      edges(10, w, {w, floats(10 * w)}, each, steps.data(), strong.data());
      show(steps), show(strong);
    }
  }
}
