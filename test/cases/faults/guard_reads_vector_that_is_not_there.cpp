// A vector inside an empty optional, or in a variant that holds something else, has no size to test.
// fallback
#include "case.h"
#include <array>
#include <optional>
#include <variant>

static void crop(const std::optional<std::vector<int>> &shape, float *out, int h) {
#pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    if (shape)
      for (int x = 0; x < (*shape)[0]; x++) out[y * 20 + x] += 1;
}

static void pad(const std::variant<std::array<long, 3>, std::vector<int>> &shape, float *out, int h) {
#pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    if (shape.index() == 1)
      for (int x = 0; x < std::get<1>(shape)[0]; x++) out[y * 20 + x] += 1;
}

int main() {
  auto out = floats(100);
  std::optional<std::vector<int>> shape{{7, 8}};
  crop(shape, out.data(), 5);
  shape.reset();
  crop(shape, out.data(), 5);
  pad(std::array<long, 3>{16, 64, 64}, out.data(), 5);
  show(out);
}
