// A helper finds an element's index from its address, so the temporary cannot shrink.
// may-refuse
#include "case.h"

static float weighted(const float &value, const float *first) { return value * float(&value - first); }

void run(std::vector<float> &out, int n) {
  std::vector<float> t(n);
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = float(i * 2);
    for (int i = 0; i < n; i++) out[i] = weighted(t[i], t.data());
  }
}

int main() {
  std::vector<float> out(21);
  run(out, 21);
  show(out);
}
