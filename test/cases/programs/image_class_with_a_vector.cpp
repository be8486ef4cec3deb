// The temporary would fill its pixels with zeros, so it must not be made at all. At a negative size it still throws.
// max-rss-mb: 170
// fallback
#include "case.h"
#include <stdexcept>

template <class T> class Image {
public:
  Image(int h, int w) : rows{h}, columns(w), pixels((long)h * w) {}
  int height() const { return rows; }
  int width() const { return columns; }
  T &operator()(int y, int x) { return pixels[y * columns + x]; }
  const T &operator()(int y, int x) const { return pixels[y * columns + x]; }

private:
  int rows, columns;
  std::vector<T> pixels;
};

void blur(int margin, const Image<float> &in, Image<float> &out) {
  Image<float> across(out.height() + margin, out.width());
  #pragma compute_at(out.yi) vectorize(x)
  for (int y = 0; y < across.height(); y++)
    for (int x = 0; x < across.width(); x++) across(y, x) = in(y, x) + in(y, x + 1) + in(y, x + 2);
  #pragma split(y, 64) parallel(yo) vectorize(x)
  for (int y = 0; y < across.height() - 2; y++)
    for (int x = 0; x < out.width(); x++) out(y, x) = across(y, x) + across(y + 1, x) + across(y + 2, x);
}

int main() {
  Image<float> in(4098, 4098), out(4096, 4096);
  fill(&in(0, 0), 4098 * 4098);
  blur(2, in, out);
  show(&out(0, 0), sizeof(float) * 4096 * 4096);
  try {
    blur(-5000, in, out);
  } catch (const std::length_error &) {
    puts("thrown");
  }
}
