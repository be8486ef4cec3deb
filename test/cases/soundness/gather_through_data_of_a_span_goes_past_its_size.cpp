// A span is a window of a larger array, so data() may be subscripted past size(). The guard takes size() for the end.
// fallback
#include <cstdio>
#include <span>

static void gather(std::span<const float> row, const int *at, float *out, int n) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++)
    out[i] = row.data()[at[i]] + 1;
}

int main() {
  float image[16] = {};
  const int at[4] = {4, 5, 6, 7};
  gather({image, 4}, at, image + 5, 4);
  std::printf("%g %g %g %g\n", image[5], image[6], image[7], image[8]);
}
