// occurs: 4+ omp\s+target\s+teams
#include "case.h"

#include <span>
#include <utility>

struct Range {
  float low, high;
};
struct Cell {
  Range range;
  int id;
};

static inline Cell around(float x, int id) { return {{x - 1, x + 2}, id}; }
static inline Range &wider(Range &a, Range &b) { return a.high - a.low > b.high - b.low ? a : b; }
static inline Range *address(Range &a) { return &a; }
static inline float width(float x) { return around(x, 0).range.high - around(x * 2, 1).range.low; }
static inline float neighbours(std::span<const float> row, int i) { return row[i] + row[i + 1]; }

// begin
static void of_values(int n, std::span<const float> in, float *out) {
#pragma weave gpu(i)
  for (int i = 0; i < n; i++) out[i] = around(in[i], i).range.low * std::make_pair(i, 2).first + Range{1, in[i]}.high;
}

static void of_references(int n, std::span<const float> in, float *out) {
#pragma weave gpu(i)
  for (int i = 0; i < n; i++) {
    Range a{0, in[i]}, b{in[i], 1};
    wider(a, b).low += 3;
    address(b)->high *= 2;
    out[i] = a.low + b.low * b.high;
  }
}

static void in_callee(int n, std::span<const float> in, float *out) {
#pragma weave gpu(i)
  for (int i = 0; i < n; i++) out[i] = width(around(in[i], i).range.high);
}

static void span_by_value(int n, std::span<const float> in, float *out) {
  const std::vector<float> copy(in.begin(), in.end());
#pragma weave gpu(i)
  for (int i = 0; i < n; i++) out[i] = neighbours(in, i) * neighbours(copy, i);
}

static void sizes_of_a_span(int n, std::span<const float> in, float *out) {
#pragma weave gpu(i)
  for (int i = 0; i < n; i++) out[i] = in.empty() ? 0 : in[i] / in.size_bytes() + std::size(in) * (std::ssize(in) - i);
}
// end

int main() {
  const std::vector<float> in = floats(301);
  std::vector<float> out(300);
  for (const auto kernel : {of_values, of_references, in_callee, span_by_value, sizes_of_a_span}) {
    kernel(300, in, out.data());
    show(out);
  }
}
