// The condition is worked out on the device, so only their sizes tell how much of these arrays exists.
// occurs: 2 omp\s+target\s+teams
#include "case.h"
#include <span>

// begin
void add(int n, const float *__restrict in, const std::vector<float> &extra, std::span<const float> more,
         float *__restrict out) {
#pragma weave gpu
  {
    for (int i = 0; i < n; i++) out[i] = in[i] * 2;
    for (int i = 0; i < n; i++)
      if (out[i] != 0) out[i] += extra[i] * more[i];
  }
}
// end

int main() {
  const int n = 2000000;
  auto extra = floats(10), more = floats(12), in = floats(10);
  in.resize(n);
  std::vector<float> out(n);
  add(n, in.data(), extra, more, out.data());
  add(100, in.data() + 10, {}, {}, out.data() + 10);
  show(out.data(), 200 * sizeof(float));
}
