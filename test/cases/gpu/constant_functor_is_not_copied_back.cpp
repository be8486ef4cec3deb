// `halve` lies in read-only memory, and the kernel that calls it must not write it back.
#include "case.h"

struct Level {
  float value;
  explicit Level(float x) : value(x) {}
};

static const struct Halve {
  Level operator()(float x) const {
    if (x < 1) return Level(1);
    return Level(x / 2);
  }
} halve{};

int main() {
  float in[40], out[40];
  fill(in, 40);
#pragma weave gpu(i)
  for (int i = 0; i < 40; i++) out[i] = halve(in[i]).value;
  show(out, sizeof out);
}
