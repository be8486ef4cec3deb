// A kernel calls none of the user's functions, so what they read through `this`, a capture, a pointer or a global
// reaches the device as plain values.
// occurs: 4 omp\s+target\s+teams
// occurs: 0 (damped|affine|length|shifted)\([^)]*_device
#include "case.h"

#include <algorithm>
#include <cassert>

float gain = 1.5f;
struct Line {
  float slope, offset;
  float length() const { return slope * slope + offset * offset; }
};
static float affine(const Line *line, float x) {
  if (x < 0) return line->offset;
  return line->slope * x * gain;
}
struct Field {
  float damping;
  std::vector<float> u;
  float damped(float x) const { return x * damping; }
  void step(float damping);
};

// begin
void Field::step(float damping) {
#pragma weave gpu
  for (size_t i = 0; i < u.size(); i++) u[i] = damped(u[i]) + damping - this->damping;
}

void through_objects(int n, const Line &line, const Line *other, const std::vector<float> &in, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    assert(i < static_cast<int>(in.size()));
    const Line own{in[i], 2};
    out[i] = affine(&line, in[i]) + affine(other, in[i]) + affine(&own, 1) + own.length() + line.length();
  }
}

void through_capture(int n, float shift, float *values) {
  const auto shifted = [&](float x) { return x + shift; };
#pragma weave gpu
  for (int i = 0; i < n; i++) values[i] = shifted(values[i]);
}

// Only the host can follow the vectors' iterators.
void with_library_copy(int steps, int n, std::vector<float> &a, std::vector<float> &b) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
    std::copy(b.begin(), b.end(), a.begin());
  }
}
// end

int main() {
  for (int n : {0, 1, 37}) {
    Field field{0.75f, floats(n)};
    auto out = floats(n);
    const Line line{2, 3}, other{5, 7};
    field.step(0.25f);
    through_objects(n, line, &other, field.u, out.data());
    through_capture(n, 0.5f, out.data());
    with_library_copy(3, n, field.u, out);
    show(field.u), show(out);
  }
}
