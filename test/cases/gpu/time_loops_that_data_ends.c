// A result of one step decides whether there is another. The arrays stay on the device, and counters and swapped pointers
// end as the original leaves them.
// crossings: 1 1
// occurs: 9 omp\s+target\s+teams
#include "case.h"

#include <math.h>

// begin
static int relax(int n, int most, float limit, float error, float *a, float *next) {
  int steps = 0, i;
  float mean;
#pragma weave auto gpu reassociate(error)
  while (error > limit && steps < most) {
    error = 0;
    for (i = 1; i < n - 1; i++) {
      mean = (a[i - 1] + a[i + 1]) / 2;
      next[i] = mean;
      error = fmaxf(error, fabsf(mean - a[i]));
    }
    for (i = 1; i < n - 1; i++) a[i] = next[i];
    if (steps % 4 == 0) printf("step %d: %a\n", steps, error);
    steps++;
  }
  return steps;
}

static int two_ways_out(int n, int most, int low, int high, int *a, int *b) {
  int t;
#pragma weave gpu
  for (t = 0; t < most; t++) {
    int sum = 0;
    for (int i = 0; i < n; i++) b[i] = (a[i] * 3 + t) % 101, sum += b[i];
    if (sum < low) break;
    int *const old = a;
    a = b, b = old;
    if (sum > high) break;
  }
  return t * 1000 + a[0];
}

static void by_the_clock(int n, double end, double *u) {
#pragma weave gpu
  for (double now = 0, dt = 0.25; now < end; now += dt, dt *= 1.5)
    for (int i = 0; i < n; i++) u[i] += dt * now;
}

static unsigned halve(int n, int *a) {
  unsigned rounds = 0;
  int left;
#pragma weave gpu
  do {
    left = 0;
    for (int i = 0; i < n; i++) a[i] /= 2, left += a[i] != 0;
    rounds++;
  } while (left > 0);
  return rounds;
}

static int endless(int n, int *a, int *b) {
  int found = -1;
#pragma weave gpu
  for (int k = 0;; k++) {
    int top = 0;
    for (int i = 0; i < n; i++) a[i] += i + b[i] % 2, top = a[i] > top ? a[i] : top;
    if (top > 900) {
      found = k;
      break;
    }
    if (k % 2) continue;
    for (int i = 0; i < n; i++) b[i] += a[i];
  }
  return found;
}

static int after_a_start(int n, const int *from, int *a) {
  int total = 0, k = 0;
#pragma weave gpu
  {
    for (int i = 0; i < n; i++) a[i] = from[i], total += a[i];
    while (total > 50) {
      total = 0;
      for (int i = 0; i < n; i++) a[i] = a[i] * 2 / 3, total += a[i];
      k += 2;
    }
  }
  return k;
}
// end

static void report(int result, const void *data, size_t bytes) {
  printf("%d ", result);
  show(data, bytes);
  fputs("next\n", stderr);
}

int main(void) {
  static float x[40], y[40];
  static int a[30], b[30];
  static double u[20];
  fill(x, 40);
  report(relax(40, 9, 0.0f, 1, x, y), x, sizeof x);
  report(relax(40, 500, 0.05f, 1, x, y), x, sizeof x);
  report(relax(40, 500, 2, 1, NULL, NULL), y, sizeof y);
  for (int margin = 50; margin < 800; margin += 70) {
    fill_int(a, 30, 100);
    report(two_ways_out(30, 7, 1500 - margin, 1500 + margin, a, b), a, sizeof a);
    show(b, sizeof b);
  }
  by_the_clock(20, 0, NULL);
  by_the_clock(20, 5, u);
  report(0, u, sizeof u);
  report((int)halve(30, a), a, sizeof a);
  report(endless(30, a, b), b, sizeof b);
  report(after_a_start(30, a, b), b, sizeof b);
}
