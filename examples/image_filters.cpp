// An image class, a small library of filters on it, and a sketch effect made of five calls. Each filter clamps at the
// borders and walks the whole image. With the pragma the calls become
//
//   parallel for each strip of 64 rows
//     for each row y of the strip, starting early
//       vector for x: a row of the horizontal pass, the clamped ends apart
//       vector for x: a row of the vertical pass
//       vector for x: a row of edge strengths
//       vector for x: a row of the result, and then its levels in place
//
// and the three images in between shrink to a few rows for each thread.
#include "harness.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

template <class Pixel> class Image {
public:
  Image() = default;
  Image(int width, int height) : width_(width), height_(height), pitch_(padded(width)), pixels_(pitch_ * height) {}

  int width() const { return width_; }
  int height() const { return height_; }
  int pitch() const { return pitch_; }
  bool empty() const { return width_ == 0 || height_ == 0; }

  template <class Other> bool sameSize(const Image<Other> &other) const {
    return width_ == other.width() && height_ == other.height();
  }

  Pixel &operator()(int x, int y) {
    assert(x >= 0 && x < width_ && y >= 0 && y < height_);
    return pixels_[y * pitch_ + x];
  }

  const Pixel &operator()(int x, int y) const {
    assert(x >= 0 && x < width_ && y >= 0 && y < height_);
    return pixels_[y * pitch_ + x];
  }

  /// Outside the image, the nearest pixel inside it.
  const Pixel &clamped(int x, int y) const {
    return (*this)(std::min(std::max(x, 0), width_ - 1), std::min(std::max(y, 0), height_ - 1));
  }

  Pixel *row(int y) { return pixels_.data() + y * pitch_; }
  const Pixel *row(int y) const { return pixels_.data() + y * pitch_; }

  std::size_t bytes() const { return pixels_.size() * sizeof(Pixel); }

private:
  /// Rows take whole cache lines.
  static int padded(int width) {
    constexpr int PerLine = 64 / sizeof(Pixel);
    return (width + PerLine - 1) / PerLine * PerLine;
  }

  int width_ = 0, height_ = 0, pitch_ = 0;
  std::vector<Pixel> pixels_;
};

using Gray = Image<float>;

namespace filters {

inline float binomial(float a, float b, float c, float d, float e) { return (a + e + 4 * (b + d) + 6 * c) * 0.0625f; }

void smoothRows(const Gray &source, Gray &target) {
  for (int y = 0; y < target.height(); ++y) {
    for (int x = 0; x < target.width(); ++x) {
      target(x, y) = binomial(source.clamped(x - 2, y), source.clamped(x - 1, y), source(x, y),
                              source.clamped(x + 1, y), source.clamped(x + 2, y));
    }
  }
}

void smoothColumns(const Gray &source, Gray &target) {
  for (int y = 0; y < target.height(); ++y) {
    for (int x = 0; x < target.width(); ++x) {
      target(x, y) = binomial(source.clamped(x, y - 2), source.clamped(x, y - 1), source(x, y),
                              source.clamped(x, y + 1), source.clamped(x, y + 2));
    }
  }
}

/// The length of the gradient in the 1-norm, from central differences.
void edges(const Gray &source, Gray &target) {
  for (int y = 0; y < target.height(); ++y) {
    for (int x = 0; x < target.width(); ++x) {
      const float across = source.clamped(x + 1, y) - source.clamped(x - 1, y);
      const float down = source.clamped(x, y + 1) - source.clamped(x, y - 1);
      target(x, y) = std::fabs(across) + std::fabs(down);
    }
  }
}

/// Darkens `base` where `ink` is strong.
void darken(const Gray &base, const Gray &ink, float strength, Gray &target) {
  for (int y = 0; y < target.height(); ++y) {
    const float *under = base.row(y);
    const float *over = ink.row(y);
    float *line = target.row(y);
    for (int x = 0; x < target.width(); ++x) line[x] = under[x] * (1 - strength * over[x]);
  }
}

/// Stretches [black, white] to [0, 1], in place.
void levels(Gray &image, float black, float white) {
  const float gain = 1 / (white - black);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      float &pixel = image(x, y);
      pixel = std::min(std::max((pixel - black) * gain, 0.0f), 1.0f);
    }
  }
}

} // namespace filters

/// Keeps its work images from one frame to the next.
class Sketch {
public:
  Sketch(int width, int height) : rows_(width, height), smooth_(width, height), ink_(width, height) {}

  void setStrength(float strength) { strength_ = strength; }

  void apply(const Gray &frame, Gray &out) {
    assert(frame.sameSize(out) && frame.sameSize(smooth_));
    if (frame.empty()) return;

#pragma split(levels.y, 64) compute_at(levels.yi) parallel(yo) vectorize(x) scratch(rows_, smooth_, ink_)
    {
      filters::smoothRows(frame, rows_);
      filters::smoothColumns(rows_, smooth_);
      filters::edges(smooth_, ink_);
      filters::darken(smooth_, ink_, strength_, out);
      filters::levels(out, 0.3f, 0.9f);
    }
  }

private:
  Gray rows_, smooth_, ink_;
  float strength_ = 1;
};

int main(int argc, char **argv) {
  const int width = size_argument(argc, argv, 1, 4000), height = size_argument(argc, argv, 2, 3000);
  Gray frame(width, height), out(width, height);
  for (int line = 0; line < height; ++line) fill_random(frame.row(line), width);

  Sketch sketch(width, height);
  sketch.setStrength(1.5f);
  result(out.row(0), out.bytes());
  while (timing()) sketch.apply(frame, out);
}
