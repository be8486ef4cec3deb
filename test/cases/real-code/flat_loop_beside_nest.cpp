// One loop over a whole grid lines up with a nest over its rows and columns.
// trace: (PC)+
#include "case.h"
#include <algorithm>
#include <cstring>

void product_bound(int d, int h, int w, const float *in, float *out) {
  [[maybe_unused]] const int size = d * h * w;
  std::vector<float> mid(size);
  #pragma weave fuse
  {
    for (int i = 0; i < size; i++) mid[i] = probe('P', in[i] * 3);
    for (int z = 0; z < d; z++)
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) out[(z * h + y) * w + x] = probe('C', mid[(z * h + y) * w + x] + float(y));
  }
}

void whole_vector(int h, int w, const float *in, std::vector<float> &out) {
  #pragma weave fuse
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[y * w + x] = probe('P', in[x * h + y]);
    for (float &value : out) value = probe('C', std::max(value, 0.0f));
  }
}

void divided_counter(int h, int w, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (int i = 0; i < h * w; i++) {
      const int y = i / w, x = i % w;
      mid[y * w + x] = probe('P', in[x * h + y]);
    }
    for (int i = 0; i < h * w; i++) out[i] = probe('C', mid[i] + 1);
  }
}

void cleared_rows(int h, int w, const float *in, float *out) {
  #pragma weave parallel(y)
  for (int y = 0; y < h; y++) {
    std::fill(out + y * w, out + (y + 1) * w, 1.0f);
    if (w > 2) std::memcpy(out + y * w + 1, in + y * w, (w - 2) * sizeof(float));
    for (int x = 0; x < w; x++) out[y * w + x] += in[y * w + x];
  }
}

int main() {
  for (int h : {0, 1, 3})
    for (int w : {0, 1, 5}) {
      auto in = floats(2 * h * w), mid = floats(2 * h * w), out = floats(2 * h * w), grid = floats(h * w);
      product_bound(2, h, w, in.data(), out.data());
      show(out);
      whole_vector(h, w, in.data(), grid);
      show(grid);
      divided_counter(h, w, in.data(), mid.data(), out.data());
      show(out);
      cleared_rows(h, w, in.data(), out.data());
      show(out);
    }
}
