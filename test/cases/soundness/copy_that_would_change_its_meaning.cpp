// Only its argument finds the helper's friend, and at the region a lambda of that name stops the search.
// refused: copy mean twice
#include "case.h"

struct Level {
  float value;
  friend float twice(Level level) { return level.value * 2; }
};

static void first(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = twice(Level{in[i]});
}

void run(int n, const float *in, float *out) {
  const auto twice = [](Level level) { return level.value * 3; };
  std::vector<float> t(n);
#pragma weave fuse
  {
    first(n, in, t.data());
    for (int i = 0; i < n; i++) out[i] = twice(Level{t[i]});
  }
}

int main() {}
