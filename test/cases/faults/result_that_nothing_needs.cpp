// One of a stage's two results is never read. Its buffer must not draw a warning that the original does not.
#include "case.h"

void first_only(int n, const float *in, float *out) {
  std::vector<float> wanted(n), spare(n);
  for (int i = 0; i < n; i++) {
    wanted[i] = in[i] * 2;
    spare[i] = in[i] + 1;
  }
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] = wanted[i] / 3;
}

int main() {
  auto in = floats(19), out = floats(19);
  first_only(19, in.data(), out.data());
  show(out);
}
