// Vectors, spans, members, accessors and optional pointers all reach the device as pointers and plain values.
// occurs: 4 omp\s+target\s+teams
#include "case.h"

#include <cmath>
#include <span>

static float soften(float x) { return std::fabs(x) * 0.5f; }

struct Image {
  int h, w;
  float gain;
  std::vector<float> pixels;
  float &at(int y, int x) { return pixels[y * w + x]; }
  void shade(std::span<const float> row);
};

// begin
void Image::shade(std::span<const float> row) {
#pragma weave gpu
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) at(y, x) = soften(row[x]) * gain + pixels[y * w + x] / w;
}

void scale(Image *image, const float *bias) {
#pragma weave gpu
  for (int x = 0; x < image->w; x++)
    for (int y = 0; y < image->h; y++) image->at(y, x) = image->at(y, x) * image->gain / image->h + (bias ? bias[x] : 1);
}

void look_up(const std::vector<int> &index, const std::vector<float> &table, std::vector<float> &out) {
#pragma weave gpu
  for (size_t i = 0; i < out.size(); i++) out[i] = table[index[i]] / out.size();
}

void negate(std::vector<float> &values) {
#pragma weave gpu
  for (float &value : values) value = -value;
}
// end

int main() {
  for (int n : {0, 1, 37}) {
    Image image{n, n + 2, 1.5f, floats(n * (n + 2))};
    auto row = floats(n + 2), out = floats(n);
    image.shade(row);
    scale(&image, nullptr);
    scale(&image, row.data());
    look_up(ints(n, n + 2), row, out);
    negate(out);
    show(image.pixels), show(out);
  }
}
