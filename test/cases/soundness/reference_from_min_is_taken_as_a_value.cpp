// std::min returns a reference to k, which changes before it is read.
#include "case.h"
#include <algorithm>

void run(int n, const int *in, int *out) {
  std::vector<int> t(n);
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = in[i] + 1;
    for (int i = 0; i < n; i++) {
      int k = i;
      const int &least = std::min(k, n);
      k = 0;
      out[i] = t[least];
    }
  }
}

int main() {
  auto in = ints(20), out = ints(20);
  run(20, in.data(), out.data());
  show(out);
}
