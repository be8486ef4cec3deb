// A lambda captures by copy a reference to an element of a temporary whose storage the schedule moves.
#include <cstdio>

static void shift(const float *in, float *out, int n) {
  float doubled[64];
#pragma weave compute_at(out.i)
  for (int i = 0; i < n; i++)
    doubled[i] = in[i] * 2;
  for (int i = 0; i < n; i++) {
    const float &centre = doubled[i];
    auto plus = [=](float x) { return centre + x; };
    out[i] = plus(1);
  }
}

int main() {
  float in[4] = {1, 2, 3, 4}, out[4];
  shift(in, out, 4);
  std::printf("%g %g\n", out[0], out[3]);
}
