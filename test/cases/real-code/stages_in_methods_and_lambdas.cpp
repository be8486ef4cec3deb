// Stages in methods of another object, in templates of a namespace and in lambdas, with names that clash at the call.
// trace: (PC)+
#include "case.h"

class Image {
public:
  Image(int height, int width) : height_(height), width_(width), pixels_(floats(height * width)) {}
  int height() const { return height_; }
  int width() const { return width_; }
  float &operator()(int y, int x) { return pixels_[y * width_ + x]; }
  void scale(float by) {
    if (by == 0) return;
    for (int y = 0; y < height(); y++)
      for (int x = 0; x < width_; x++) (*this)(y, x) = probe('P', pixels_[y * width_ + x] * by);
  }
  void print() const { show(pixels_); }

private:
  int height_, width_;
  std::vector<float> pixels_;
};

namespace filters {
using Real = float;
const Real offset = 0.25f;
template <int Tag, class T> void shift(int w, int h, const T *out, T *in) {
  for (int y = 0; y < w; y++)
    for (int x = 0; x < h; x++) {
      const Real moved = out[y * h + x] + offset;
      in[y * h + x] = T(probe(Tag, moved));
    }
}
} // namespace filters

void methods(Image &image) {
  #pragma weave fuse
  {
    image.scale(3);
    for (int y = 0; y < image.height(); y++)
      for (int x = 0; x < image.width(); x++) image(y, x) += probe('C', 1);
  }
}

void swapped_names(int h, int w, const float *in, float *out) {
  std::vector<float> offset(h * w);
  #pragma weave fuse parallel(y)
  {
    filters::shift<'P'>(h, w, in, offset.data());
    filters::shift<'C'>(h, w, offset.data(), out);
  }
}

void lambdas(int n, bool twice, const float *in, float *mid, float *out) {
  const auto gain = [=](int i) { return in[i] * float(n); };
  [[maybe_unused]] const auto first = [&](float bias) {
    for (int i = 0; i < n; i++) mid[i] = probe('P', gain(i) + bias);
  };
  #pragma weave fuse
  {
    first(0.5f);
    if (twice && out != nullptr)
      for (int i = 0; i < n; i++) out[i] = probe('C', 2 * mid[i]);
    else
      for (int i = 0; i < n; i++) out[i] = probe('C', mid[i]);
  }
}

int main() {
  for (int n : {0, 1, 5}) {
    Image image(3, n);
    methods(image);
    image.print();
    auto in = floats(3 * n), mid = floats(3 * n), out = floats(3 * n);
    swapped_names(3, n, in.data(), out.data());
    show(out);
    for (bool twice : {false, true}) lambdas(n, twice, in.data(), mid.data(), out.data()), show(out);
  }
}
