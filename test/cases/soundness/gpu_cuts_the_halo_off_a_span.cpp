// The span is the interior of a padded row, and its halo is read through data() under a condition on data.
#include <cstdio>
#include <span>

static void upwind(std::span<const float> interior, const float *speed, float *out, int n) {
#pragma weave gpu
  for (int i = 0; i < n; i++)
    if (speed[i] > 0)
      out[i] = interior.data()[i - 1];
}

int main() {
  float padded[6] = {7, 1, 2, 3, 4, 9}, speed[4] = {1, 1, -1, 1}, out[4] = {};
  upwind({padded + 1, 4}, speed, out, 4);
  std::printf("%g %g %g %g\n", out[0], out[1], out[2], out[3]);
}
