// A row that is all masked out has the maximum -inf, on threads and lanes too.
// occurs: 1+ omp\s+parallel
#include "case.h"
#include <algorithm>
#include <cmath>

// begin
template <class T> T highest(int n, const T *scores) {
  T top = -INFINITY;
#pragma weave reassociate(top) split(i, 16) parallel(io) vectorize(ii)
  for (int i = 0; i < n; i++) top = std::max(top, scores[i]);
  return top;
}

void lowest(int n, const float *scores, float *out) {
#pragma weave reassociate(out) vectorize(i)
  for (int row = 0; row < 2; row++)
    for (int i = 0; i < n; i++) out[row] = std::min(out[row], -scores[i]);
}
// end

int main() {
  for (int n : {0, 1, 40})
    for (const std::vector<float> &scores : {std::vector<float>(n, -INFINITY), floats(n)}) {
      float out[] = {INFINITY, 0};
      lowest(n, scores.data(), out);
      printf("%a %a %a\n", highest(n, scores.data()), out[0], out[1]);
    }
}
