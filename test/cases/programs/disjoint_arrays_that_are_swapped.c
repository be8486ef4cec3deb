// After a swap each array answers to both names, which is not to name one twice.
// occurs: 1 omp parallel
#include "case.h"

// begin
void smooth(int steps, int n, float *a, float *b) {
#pragma weave disjoint(a, b) parallel(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i + 1]) / 3;
    float *spare = a;
    a = b;
    b = spare;
  }
}
// end

int main(void) {
  float a[19], b[19];
  fill(a, 19), fill(b, 19);
  smooth(3, 19, a, b);
  show(a, sizeof a), show(b, sizeof b);
}
