// A local array keeps its declaration when only the values that it starts with have moved.
// occurs: 1+ const\s+float\s+t\[3\]\s*=\s*\{tmp_
#include "case.h"

#include <vector>

// begin
static void choose(int n, const float *in, float *out) {
  std::vector<float> tmp(n);
  for (int i = 0; i < n; i++) tmp[i] = in[i] * 2;
#pragma weave compute_at(i)
  for (int i = 0; i < n; i++) {
    const float t[3] = {tmp[i], tmp[i] / 3, 3};
    out[i] = t[i % 3];
  }
}

static void in_two_loops(int n, const float *in, float *out) {
  std::vector<float> tmp(n);
  for (int i = 0; i < n; i++) tmp[i] = in[i] * 2;
#pragma weave compute_at(i)
  for (int i = 0; i < n; i++) {
    float u[2] = {tmp[i], out[i]};
    for (int k = 0; k < 3; k++) u[k & 1] += in[k];
    out[i] = u[0] - u[1];
  }
}
// end

int main() {
  float in[20], out[20];
  fill(in, 20);
  choose(20, in, out);
  in_two_loops(20, in, out);
  show(out, sizeof out);
}
