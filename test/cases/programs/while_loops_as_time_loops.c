// The counter of a while or a do may be stepped last, first or in the condition, and keeps its final value.
// occurs: 6 omp parallel
#include "case.h"

// begin
static int steps_last(int steps, int n, float *a) {
  int t = 1;
#pragma weave parallel(i) reverse(t)
  {
    while (t <= steps) {
      for (int i = 0; i < n; i++) a[t * n + i] += (float)t;
      t += 2;
    }
  }
  return t;
}

static int steps_first(int steps, int n, float *a) {
  int t = 0;
#pragma weave parallel(i) reverse(t)
  {
    while (t < steps) {
      for (int i = 0; i < n; i++) a[t * n + i] *= (float)(t + 2);
      t = t + 1;
      for (int j = 0; j < 1; j++) a[(t - 1) * n] += (float)t;
    }
  }
  return t;
}

static int counts_down(int steps, int n, float *a) {
#pragma weave parallel(i) reverse(steps)
  {
    while (steps-- > 0)
      for (int i = 0; i < n; i++) a[steps * n + i] -= (float)steps;
  }
  return steps;
}

static int steps_in_test(size_t steps, int n, float *a) {
  size_t t = 0;
#pragma weave parallel(i) reverse(t)
  {
    do {
      for (int i = 0; i < n; i++) a[t * n + i] += 0.5f * (float)t;
    } while (++t < steps);
  }
  return (int)t;
}

static int steps_after_test(int steps, int n, float *a) {
  int t = 0;
#pragma weave parallel(i) reverse(t)
  {
    do
      for (int i = 0; i < n; i++) a[t * n + i] += 0.25f * (float)t;
    while (t++ < steps);
  }
  return t;
}

static void swaps(int steps, int n, float *now, float *next) {
  int t = 0;
#pragma weave parallel(i) split(t, 2)
  {
    while (t != steps) {
      for (int i = 1; i < n - 1; i++) next[i] = now[i - 1] + now[i + 1];
      float *spare = now;
      now = next, next = spare;
      ++t;
    }
  }
}
// end

int main(void) {
  float a[7 * 9], b[9];
  fill(a, 7 * 9), fill(b, 9);
  for (int steps = 0; steps < 6; steps++) {
    printf("%d\n", steps_last(steps, 9, a));
    printf("%d\n", steps_first(steps, 9, a));
    printf("%d\n", counts_down(steps, 9, a));
    printf("%d\n", steps_in_test(steps + 1, 9, a));
    printf("%d\n", steps_after_test(steps, 9, a));
    swaps(steps, 9, a, b);
    show(a, sizeof a), show(b, sizeof b);
  }
}
