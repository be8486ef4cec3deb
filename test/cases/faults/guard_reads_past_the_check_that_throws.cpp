// The check throws before the original reads layers[k].width. The same holds for `if (!n) return;` before `*n`.
// fallback
#include "case.h"

struct Layer {
  int width;
};

static void run(const Layer *layers, int count, int k, float *out, int steps) {
#pragma weave vectorize(x)
  for (int t = 0; t < steps; t++) {
    if (k >= count) throw 1;
    for (int x = 0; x < layers[k].width; x++) out[x] += t;
  }
}

static void clear(const int *n, float *out, int steps) {
#pragma weave parallel(x)
  for (int t = 0; t < steps; t++) {
    if (!n) return;
    for (int x = 0; x < *n; x++) out[x] *= t;
  }
}

int main() {
  auto out = floats(99);
  const std::vector<Layer> layers{{99}};
  run(layers.data(), 1, 0, out.data(), 2);
  try {
    run(layers.data(), 1, 1, out.data(), 2);
  } catch (int) {
  }
  clear(nullptr, out.data(), 2);
  show(out);
}
