// std::clamp and std::min take constants by reference, and the device has no copy of them.
#include <algorithm>
#include <cstdio>
constexpr float Limit = 2.5f;
struct Config { static constexpr int Most = 5; };
int main() {
  float a[8] = {1, -7, 3, 4, 0, 9, 2, -1}, b[8];
  int k[8];
#pragma weave gpu
  for (int i = 0; i < 8; i++) {
    b[i] = std::clamp(a[i], -Limit, Limit);
    k[i] = std::min(i, Config::Most);
  }
  for (int i = 0; i < 8; i++) std::printf("%g %d\n", b[i], k[i]);
}
