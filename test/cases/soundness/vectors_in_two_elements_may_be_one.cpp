// `layers[to].v` and `layers[from].v` are one vector where the two subscripts are equal, so the guard has to compare them.
// fallback
#include "case.h"

struct Layer {
  std::vector<float> v;
};
static std::vector<Layer> layers;

static void mix(int to, int from) {
#pragma weave reverse(k)
  for (int k = 1; k < 12; k++) layers[to].v[k] += layers[from].v[k - 1];
}

int main() {
  layers = {{floats(12)}, {floats(12)}};
  mix(0, 1), show(layers[0].v);
  mix(1, 1), show(layers[1].v);
}
