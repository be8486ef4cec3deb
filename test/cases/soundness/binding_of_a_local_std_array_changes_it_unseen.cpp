// A store through a structured binding of a std::array does not change what the model knows of q[0].
// may-refuse
#include <array>
#include <cstdio>
void last(int n, const float *in, float *out) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    std::array<int, 2> q{i, 0};
    auto &[x, y] = q;
    x = y;
    out[q[0]] = in[i];
  }
}
int main() {
  float in[4] = {1, 2, 3, 4}, out[4] = {};
  last(4, in, out);
  for (float each : out) std::printf("%g ", each);
}
