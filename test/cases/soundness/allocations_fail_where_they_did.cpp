// A temporary that has moved still fails at a negative size, and before what stood after it.
// fallback
// occurs: 1 LOOPWEAVE_IS_ABSURD
#include "case.h"
#include <cstdlib>
#include <stdexcept>

// begin
void before_output(int n, const float *in, float *out) {
  std::vector<float> t(n);
  puts("allocated");
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = in[i] * 2;
    for (int i = 0; i < n; i++) out[i] = t[i] + 1;
  }
}

void resized(int n, const float *in, float *out) {
  std::vector<float> t;
  t.resize(n);
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = in[i] * 2;
    for (int i = 0; i < n; i++) out[i] = t[i] + 1;
  }
}

void in_each_row(int n, const float *in, float *out) {
#pragma weave parallel(y) vectorize(x)
  for (int y = 0; y < 4; y++) {
    std::vector<float> row(n);
    for (int x = 0; x < n; x++) row[x] = in[y * n + x] * 2;
    for (int x = 0; x < n; x++) out[y * n + x] = row[n - 1 - x];
  }
}
// end

int main() {
  auto in = floats(20), out = floats(20);
  for (const auto function : {before_output, resized, in_each_row})
    for (const int n : {5, -1}) {
      try {
        function(n, in.data(), out.data());
        show(out);
      } catch (const std::length_error &) {
        puts("bad size");
      }
    }
}
