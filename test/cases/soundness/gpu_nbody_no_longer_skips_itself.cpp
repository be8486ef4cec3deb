// A kernel compares the address of an element with that of a reference to one.
// refused: gpu address
#include <cstdio>
struct Body { float x, mass; };
void pull(int n, const Body *all, const Body &self, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++)
    if (&all[i] != &self) out[i] = all[i].mass / (all[i].x - self.x);
}
int main() {
  Body all[3] = {{1, 1}, {2, 1}, {4, 1}};
  float out[3] = {};
  pull(3, all, all[1], out);
  for (float each : out) std::printf("%g\n", each);
}
