// A constant argument must not turn a fused product into a rounded one, and a lambda's parts find what they found.
// occurs: 1+ omp simd
// optimized
#include "case.h"

#include <algorithm>

constexpr int Times = 2;
struct Settings { float step, gain; };
constexpr Settings settings{0.1f, 3};

static void shift(int n, float *a, float by, const Settings &with) {
  for (int i = 0; i < n; i++) a[i] = a[i] * (by * 0.3f) * (with.step * with.gain);
}
static void offset(int n, float *a, float by, const Settings &with) {
  for (int i = 0; i < n; i++) a[i] = (a[i] + by * 0.25f) + with.gain * with.gain;
}
struct Filter {
  float gain;
  void run(int n, float *a) const {
    for (int i = 0; i < n; i++) a[i] = [own = gain](float value, int times = Times) { return value * own * times; }(a[i]);
  }
};
static float raised(float &value) { return value += 100, 0; }

// begin
static void constants(int n, float *a) {
  const float by = 0.5f;
#pragma weave fuse
  {
    shift(n, a, by, settings);
    offset(n, a, by, settings);
  }
}

static void namesakes(int n, float *a, const Filter &filter) {
  constexpr int Times = 7;
  const float gain = a[0];
#pragma weave fuse
  {
    filter.run(n, a);
    for (int i = 0; i < n; i++) a[i] += gain + Times;
  }
}

static void operandThatChanges(int n, float *a) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) a[i] = std::max(a[i], raised(a[i]));
}
// end

int main() {
  std::vector<float> a = floats(50);
  constants(50, a.data());
  namesakes(50, a.data(), {2});
  show(a);
  operandThatChanges(50, a.data());
  show(a);
}
