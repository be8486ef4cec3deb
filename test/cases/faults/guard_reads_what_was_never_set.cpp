// The original reads `bias` only if it has been set, and `flip` only if the optional holds one.
#include "case.h"
#include <cstring>
#include <new>
#include <optional>

static void add(float *out, const float *weights, int n, bool hasBias) {
  const float *bias;
  if (hasBias) bias = weights + n;
#pragma weave parallel(y)
  for (int y = 0; y < n; y++)
    if (hasBias)
      for (int x = 0; x < n; x++) out[y * n + x] += bias[x];
}

struct Options {
  bool flip;
};

static void mark(const std::optional<Options> &options, float *out, int n) {
#pragma weave parallel(y)
  for (int y = 0; y < n; y++)
    if (options && options->flip)
      for (int x = 0; x < n; x++) out[y * n + x] += 1;
}

int main() {
  auto out = floats(16), weights = floats(8);
  add(out.data(), weights.data(), 4, false);
  add(out.data(), weights.data(), 4, true);
  char used[sizeof(std::optional<Options>)];
  std::memset(used, 7, sizeof used);
  mark(*new (used) std::optional<Options>, out.data(), 4);
  show(out);
}
