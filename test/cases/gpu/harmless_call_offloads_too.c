// The arrays stay on the device around a harmless call, which may have a region of its own.
// crossings: 1 1
// occurs: 2 omp\s+target\s+teams
#include "case.h"

static int tally[16];

// As if it were in another file.
void count_step(void) __asm__("count_elsewhere");

// begin
void count_elsewhere(void) {
#pragma weave gpu
  for (int i = 0; i < 2; i++) tally[i]++;
}

static void run(int steps, int n, float *a) {
#pragma weave gpu harmless(count_step)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) a[i] *= 0.9f;
    count_step();
  }
}
// end

int main(void) {
  float a[50];
  fill(a, 50);
  run(3, 50, a);
  show(a, sizeof a);
  show(tally, sizeof tally);
}
