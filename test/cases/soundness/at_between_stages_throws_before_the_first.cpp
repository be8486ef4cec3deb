// A declaration between two stages calls at(), which throws. The first stage has run by then.
// fallback
#include <cstdio>
#include <stdexcept>
#include <vector>

static void scale(const std::vector<int> &gains, int which, float *first, double *second, int n) {
#pragma weave compute_at(second.i)
  for (int i = 0; i < n; i++)
    first[i] = float(i + 1);
  const int gain = gains.at(which);
  for (int i = 0; i < n; i++)
    second[i] = first[i] * gain;
}

int main() {
  float first[8] = {};
  double second[8] = {};
  try {
    scale(std::vector<int>(3, 2), 5, first, second, 8);
  } catch (const std::out_of_range &) {
    std::puts("caught");
  }
  std::printf("%g %g\n", first[7], second[7]);
}
