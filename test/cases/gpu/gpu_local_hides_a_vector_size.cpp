// In a gpu body, size() of a local array that hides a vector is replaced by the vector's length.
#include "case.h"
#include <array>

void kernel(std::vector<float> &w, int n) {
#pragma weave gpu
  for (int i = 0; i < n; i++)
    if (w[i] > 0) {
      float t = 0;
      {
        std::array<float, 2> w{};
        t += w.size();
      }
      w[i] = t;
    }
}

int main() {
  std::vector<float> w(5, 1);
  kernel(w, 5);
  printf("%g\n", w[0]);
}
