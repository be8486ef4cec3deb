// A branch that divides or takes roots runs only if a lane wants it, and one that a constant rules out is not there.
// optimized
// occurs: 3 if \(loopweave_any_
// occurs: 0 cosf_lanes
#include "case.h"
#include <math.h>

constexpr int Kind = 2;

// begin
void limit(int n, const float *__restrict a, const float *__restrict b, float *__restrict out, float *__restrict rare) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    float slope = 0, other = 1;
    if (Kind == 3) slope = cosf(a[i]);
    if (a[i] * b[i] > 0.5f) {
      slope = a[i] / b[i] + b[i] / a[i];
      rare[i] = slope;
    } else if (a[i] < -0.9f) {
      other = sqrtf(-a[i]) / a[i];
    }
    out[i] = slope + other;
  }
}
// end

int main() {
  auto a = floats(203), b = floats(203), out = floats(203), rare = floats(203);
  limit(203, a.data(), b.data(), out.data(), rare.data());
  show(out), show(rare);
}
