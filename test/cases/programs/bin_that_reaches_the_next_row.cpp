// A value of 1 picks bin 8, which is the next row's. The refusal does not claim to know the element.
// refused: might cannot tell which elements bins
#include <algorithm>

void count(int h, int w, const float *__restrict in, float *__restrict bins) {
#pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) bins[y * 8 + int(std::clamp(in[y * w + x], 0.0f, 1.0f) * 8)] += 0.1f;
}
