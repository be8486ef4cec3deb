// Where a copy would mean something else, `auto` leaves the loops as they are and does not fail the build.
// occurs: 1 first\(n, in
#include "case.h"

struct Level {
  float value;
  friend float twice(Level level) { return level.value * 2; }
};

static void first(int n, const float *in, float *t) {
  for (int i = 0; i < n; i++) t[i] = twice(Level{in[i]});
}

// begin
void run(int n, const float *in, float *out) {
  const auto twice = [](Level level) { return level.value * 3; };
  std::vector<float> t(n);
#pragma weave auto
  {
    first(n, in, t.data());
    for (int i = 0; i < n; i++) out[i] = twice(Level{t[i]});
  }
}

// end

int main() {
  auto in = floats(20), out = floats(20);
  run(20, in.data(), out.data());
  show(out);
}
