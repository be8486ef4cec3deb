// Clang cannot put a loop with this body on lanes. It must not say so, since the build may take warnings for errors.
// occurs: 1 omp simd
#include "case.h"

// begin
static void steps(int n, const int *from, int *count) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    int taken = 0;
    for (int value = from[i]; value > 1; value = value % 2 ? 3 * value + 1 : value / 2) taken++;
    count[i] = taken;
  }
}
// end

int main(void) {
  int from[40], count[40];
  fill_int(from, 40, 100);
  steps(40, from, count);
  show(count, sizeof count);
}
