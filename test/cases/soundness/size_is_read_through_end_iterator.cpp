// The search finds nothing, so the loop is empty and the original never follows the iterator.
#include "case.h"
#include <algorithm>

struct Layer { int id, rows; };

void clear(std::vector<Layer> &layers, int id, float *out) {
  auto it = std::find_if(layers.begin(), layers.end(), [&](const Layer &one) { return one.id == id; });
  const int planes = it == layers.end() ? 0 : 3;
  #pragma weave parallel(k)
  for (int k = 0; k < planes; k++)
    for (int i = 0; i < it->rows; i++) out[k * 8 + i] = 0;
}

int main() {
  std::vector<Layer> layers{{1, 8}, {2, 8}};
  auto out = floats(24);
  clear(layers, 5, out.data());
  show(out);
}
