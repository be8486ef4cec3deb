// Neighbouring tiles both need some updated elements. One would load an element that the other has already stored.
// refused: level
#include "case.h"

void raise(int n, const float *__restrict rain, float *__restrict level, float *__restrict slope) {
  #pragma compute_at(slope.io)
  for (int i = 0; i < n + 2; i++) level[i] += rain[i];
  #pragma split(i, 4) parallel(io)
  for (int i = 0; i < n; i++) slope[i] = level[i + 2] - level[i];
}

int main() {}
