// In vector loops the library's minima and maxima are called by value, with the same bits for NaN and signed zeros.
// occurs: 2+ max_of\w*\(
// occurs: 1+ clamp_of\w*\(
// occurs: 1+ RELU\(
#include "case.h"
#include <algorithm>
#include <cmath>

#define RELU(x) std::max(x, 0.0f)

// begin
template <class T> void activate(int n, T *values, const T *bias, float *kept, T &greatest) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    const T shifted = std::max<T>(values[i] + bias[i], 0);
    const T &chosen = std::min(values[i], bias[i]);
    kept[i] = RELU((float)chosen) + std::clamp((float)values[i], -0.5f, 0.0f);
    values[i] = std::min(std::max(values[i], T(0)), shifted);
  }
  T best = greatest;
#pragma weave split(i, 4) vectorize(ii) reassociate(best)
  for (int i = 0; i < n; i++) best = std::max(best, bias[i]);
  greatest = best;
}
// end

template <class T> void run() {
  const std::vector<float> random = floats(74);
  std::vector<T> values(random.begin(), random.begin() + 37), bias(random.begin() + 37, random.end());
  std::vector<float> kept(37);
  values[3] = NAN, values[4] = -0.0f, bias[4] = -0.0f;
  T greatest = -9;
  activate(37, values.data(), bias.data(), kept.data(), greatest);
  show(values), show(kept), show(&greatest, sizeof greatest);
}

int main() { run<float>(), run<double>(); }
