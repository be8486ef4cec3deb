// std::get<2>(t) is followed to the member inside std::array, which the model takes for other memory than t[i].
// may-refuse
#include <array>
#include <cstdio>
void relative(int n, const float *in, float *out) {
  std::array<float, 8> t{};
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = 2 * in[i];
    for (int i = 0; i < n; i++) out[i] = t[i] - std::get<2>(t);
  }
}
int main() {
  float in[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[8];
  relative(8, in, out);
  for (float each : out) std::printf("%g ", each);
}
