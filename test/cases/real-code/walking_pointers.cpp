// Pointers, iterators and indices that step along with a loop are worked out from its counter.
// trace: (PC)+
#include "case.h"
#include <array>

void pointer_counters(const float *begin, const float *end, float *mid, float *out) {
  float *to = mid;
  #pragma weave fuse
  {
    for (const float *p = begin; p != end; ++p) *to++ = probe('P', *p * 3);
    for (float *p = mid, *q = out; p < mid + (end - begin); p++, q++) *q = probe('C', *p + 1);
  }
  show(mid, (to - mid) * sizeof(float));
}

void iterators(std::vector<float> &values) {
  #pragma weave fuse
  {
    for (auto it = values.begin(); it != values.end(); ++it) *it = probe('P', *it * 3);
    for (std::vector<float>::iterator it = std::begin(values); it < std::end(values); it++) it[0] += probe('C', 1);
  }
}

int running_index(int h, int w, const float *in, float *out) {
  std::vector<float> mid(h * w);
  int k = 0;
  #pragma weave fuse parallel(y)
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) mid[k++] = probe('P', *in++ * 3);
    for (int y = 0; y < h; y++) {
      const float *from = &mid[y * w];
      for (int x = 0; x < w; x++) {
        out[x] = probe('C', *from + 1);
        from++;
      }
      out += w;
    }
  }
  return k;
}

float ranges(std::array<std::array<float, 3>, 4> &grid) {
  float total = 0;
  #pragma weave fuse
  {
    for (auto &row : grid)
      for (float &cell : row) cell = probe('P', cell * 3);
    for (const auto &row : grid)
      for (float cell : row) total += probe('C', cell);
  }
  return total;
}

int main() {
  for (int n : {0, 1, 2, 7}) {
    auto in = floats(3 * n), mid = floats(3 * n), out = floats(3 * n);
    pointer_counters(in.data(), in.data() + n, mid.data(), out.data());
    iterators(mid);
    show(mid), show(out);
    printf("%d\n", running_index(3, n, in.data(), out.data()));
    show(out);
  }
  std::array<std::array<float, 3>, 4> grid;
  for (auto &row : grid) fill(row.data(), 3);
  printf("%a\n", ranges(grid));
  show(&grid, sizeof grid);
}
