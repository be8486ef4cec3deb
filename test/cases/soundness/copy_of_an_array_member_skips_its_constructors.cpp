// Copying a `Pair` runs the copy constructor of each element, so the iterations keep their order.
// may-refuse
#include "case.h"

static int copies;

struct Tagged {
  int serial = 0;
  Tagged() = default;
  Tagged(const Tagged &) : serial(++copies) {}
};

struct Pair {
  Tagged both[2];
};

int main() {
  static int serials[40];
  const Pair pair;
#pragma weave reverse(i)
  for (int i = 0; i < 40; i++) serials[i] = Pair(pair).both[0].serial;
  show(serials, sizeof serials);
}
