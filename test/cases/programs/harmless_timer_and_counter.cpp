// Calls that are declared harmless block nothing, and still run once each.
// count: P=19 C=19
// trace: (PC)+
#include "case.h"
#include <time.h>

static int cells;
static long ticks;

namespace profile {
__attribute__((weak)) void tick(int amount) { ticks += amount; }
} // namespace profile

void advance(const float *in, float *out) {
  std::vector<float> mid(cells);
#pragma weave compute_at(out.i) harmless(clock, tick)
  for (int i = 0; i < cells; i++) {
    mid[i] = probe('P', in[i] * 0.3f);
    profile::tick(i);
  }
  clock();
  for (int i = 0; i < cells; i++) out[i] = probe('C', mid[i] + 1.0f);
}

int main() {
  cells = 19;
  auto in = floats(cells), out = floats(cells);
  advance(in.data(), out.data());
  show(out);
  printf("%ld\n", ticks);
}
