// Neither loop under a pragma has a model. Each run of nests inside takes the directives.
// occurs: 4 omp parallel
#include "case.h"

// begin
void both_branches(int n, float *a) {
#pragma weave parallel(i)
  for (int step = 0;; step++) {
    __asm__ volatile("");
    if (step > 2) break;
    if (a[0] > 0) {
      for (int i = 0; i < n; i++) a[i] -= 0.7f;
      __asm__ volatile("");
    } else {
      for (int i = 0; i < n; i++) a[i] += 0.9f;
    }
  }
}

void on_both_sides(int n, float *a) {
#pragma weave parallel(i)
  for (int level = 1; level < 5; level *= 2) {
    for (int i = 0; i < n; i++) a[i] *= 0.3f;
    __asm__ volatile("");
    for (int k = 1; k < n; k++) a[k] += a[k - 1];
    __asm__ volatile("");
    for (int i = 0; i < n; i++) a[i] += (float)level;
  }
}
// end

int main(void) {
  float a[17];
  fill(a, 17);
  both_branches(17, a);
  on_both_sides(17, a);
  show(a, sizeof a);
}
