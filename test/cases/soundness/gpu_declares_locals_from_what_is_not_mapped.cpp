// Declarations that each statement repeats take a constant by reference, and read a member beside a mapped array.
#include <algorithm>
#include <cstdio>

constexpr int Most = 5;

struct Filter {
  float taps[8];
  struct {
    float gain, offset;
  } settings;
};

int main() {
  Filter filter = {{1, 2, 3, 4, 5, 6, 7, 8}, {3, 1}};
  filter.settings.gain += 1;
  float out[8];
#pragma weave gpu
  for (int i = 0; i < 8; i++) {
    const int tap = std::min(i, Most);
    const float gain = filter.settings.gain;
    out[i] = filter.taps[tap] * gain + filter.settings.offset;
  }
  for (const float each : out) std::printf("%g\n", each);
}
