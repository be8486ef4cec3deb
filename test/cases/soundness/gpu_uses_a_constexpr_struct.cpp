// A method is called on a global constexpr struct.
#include <cstdio>
struct Vec {
  float x, y;
  Vec operator+(Vec o) const { return {x + o.x, y + o.y}; }
};
constexpr Vec Gravity{0, -9};
int main() {
  Vec v[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
#pragma weave gpu
  for (int i = 0; i < 4; i++) v[i] = Gravity + v[i];
  for (Vec each : v) std::printf("%g %g\n", each.x, each.y);
}
