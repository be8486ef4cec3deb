// The private stride is read through the getter width(), which the derived class hides with its own.
#include "case.h"

class Image {
  int width_;

public:
  float *pixels = nullptr;
  explicit Image(int width) : width_(width) {}
  int width() const { return width_; }
  float &at(int y, int x) { return pixels[y * width_ + x]; }
};

struct Padded : Image {
  using Image::Image;
  int width() const { return Image::width() - 2; }
};

void paint(int h, Padded &image) {
  #pragma weave reorder(x, y) vectorize(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < image.width(); x++) image.at(y, x) = y * 100 + x;
}

int main() {
  auto pixels = floats(100);
  Padded image(10);
  image.pixels = pixels.data();
  paint(5, image);
  show(pixels);
}
