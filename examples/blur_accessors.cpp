// The kernel and schedule of blur.cpp, spelled with a class that hides the subscripts. It turns into the same loops.
#include "harness.h"

#include <vector>

template <class T> class View {
public:
  View(T *data, int rows, int columns) : data_(data), rows_(rows), columns_(columns) {}
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  T &operator()(int y, int x) const { return data_[y * columns_ + x]; }

private:
  T *data_;
  int rows_, columns_;
};

void blur(int h, int w, const float *input, float *output) {
  std::vector<float> between((h + 2) * w);
  const View<const float> in(input, h + 2, w + 2);
  const View<float> tmp(between.data(), h + 2, w);
  const View<float> out(output, h, w);

#pragma compute_at(out.yi) vectorize(x)
  for (int y = 0; y < tmp.rows(); y++)
    for (int x = 0; x < tmp.columns(); x++) tmp(y, x) = (in(y, x) + in(y, x + 1) + in(y, x + 2)) * (1.0f / 3);

#pragma split(y, 64) parallel(yo) vectorize(x) stream(out, 1 << 24)
  for (int y = 0; y < out.rows(); y++)
    for (int x = 0; x < out.columns(); x++) out(y, x) = (tmp(y, x) + tmp(y + 1, x) + tmp(y + 2, x)) * (1.0f / 3);
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 4096), w = size_argument(argc, argv, 2, 4096);
  float *in = random_floats((h + 2) * (w + 2)), *out = random_floats(h * w);
  result(out, sizeof(float) * h * w);
  while (timing()) blur(h, w, in, out);
}
