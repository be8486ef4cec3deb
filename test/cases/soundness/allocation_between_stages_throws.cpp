// The first two stages have run by the time that the second allocation throws.
#include "case.h"
#include <stdexcept>

float run(int n, long size, const float *in, float *early, float *out) {
  std::vector<float> first(n);
  for (int i = 0; i < n; i++) first[i] = in[i] * 0.3f;
  for (int i = 0; i < n; i++) early[i] += first[i];
  std::vector<float> second(size), kept(size);
  for (int i = 0; i < n; i++) second[i] = kept[i] = early[i] + 1;
  #pragma weave split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] = second[i] * 2;
  return kept[0];
}

int main() {
  auto in = floats(9), early = floats(9), out = floats(9);
  for (const long size : {9L, -1L}) {
    try {
      printf("%a\n", run(9, size, in.data(), early.data(), out.data()));
    } catch (const std::length_error &) {
      puts("thrown");
    }
    show(early);
    show(out);
  }
}
