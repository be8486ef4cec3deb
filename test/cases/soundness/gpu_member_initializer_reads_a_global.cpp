// A default member initializer reads a global inside a kernel.
// refused: gpu call
#include <cstdio>
static float ambient;
struct Sample { float light = ambient; };
int main() {
  float out[4];
  ambient = 3;
#pragma weave gpu
  for (int i = 0; i < 4; i++) {
    Sample s;
    out[i] = s.light + i;
  }
  for (float each : out) std::printf("%g\n", each);
}
