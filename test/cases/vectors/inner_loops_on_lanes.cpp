// A loop inside an iteration runs under a mask until its last lane leaves, and a loop over colours is written out.
// occurs: 3+ while \(loopweave_any_
// occurs: 3+ \*\(u8x4 \*\).* = loopweave_shuffle
// optimized
#include "case.h"
#include <algorithm>
#include <cstdint>

static int steps_to_one(unsigned value) {
  int steps = 0;
  for (; value != 1; steps++) {
    if (steps == 40) break;
    if (value % 2 == 0) {
      value /= 2;
      continue;
    }
    value = 3 * value + 1;
  }
  return steps;
}

// begin
void escape(int n, const float *re, const float *im, int *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    float x = 0, y = 0;
    int k = 0;
    while (k < 50 && x * x + y * y < 4) {
      const float old = x;
      x = x * x - y * y + re[i];
      y = 2 * old * y + im[i];
      k++;
    }
    out[i] = k;
  }
}

void collatz(int n, const int *start, int *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++)
    if (start[i] > 0) out[i] = steps_to_one(start[i]);
}

void divisors(int n, const int *a, int *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    int p = a[i], q = i;
    while (q != 0) {
      const int rest = p % q;
      p = q, q = rest;
    }
    out[i] = p;
  }
}

void balance(int n, const uint8_t *in, const float *gain, uint8_t *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 3; c++) out[3 * i + c] = uint8_t(std::min(255.0f, in[3 * i + c] * gain[c]));
}
// end

int main() {
  for (int n : {0, 3, 16, 101}) {
    auto re = floats(n), im = floats(n);
    auto start = ints(n, 30), out = ints(n);
    escape(n, re.data(), im.data(), out.data()), show(out);
    collatz(n, start.data(), out.data()), show(out);
    divisors(n, start.data(), out.data()), show(out);
    const float gain[] = {1.7f, 0.9f, 1.2f};
    const auto values = ints(3 * n, 256);
    std::vector<uint8_t> pixels(values.begin(), values.end());
    balance(n, pixels.data(), gain, pixels.data()), show(pixels);
  }
}
