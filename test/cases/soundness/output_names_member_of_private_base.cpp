// The members are public in Storage, but Image inherits it privately.
#include "case.h"

struct Storage { int w; std::vector<float> d; };

class Image : Storage {
public:
  Image(int h, int width) { w = width, d = floats(h * w); }
  float &at(int y, int x) { return d[y * w + x]; }
};

void run(int h, int w, Image &a, Image &b) {
  #pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) b.at(y, x) = a.at(y, x) * y + x;
}

int main() {
  Image a(5, 7), b(5, 7);
  run(5, 7, a, b);
  show(&b.at(0, 0), 140);
}
