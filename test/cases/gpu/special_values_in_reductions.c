// Atomic updates and partial results treat NaN, infinities and -0.0 as the original's statements do.
// occurs: 4 omp\s+target\s+teams
#include "case.h"

#include <math.h>

// begin
static void keep_least(int n, const float *a, float *bins) {
#pragma weave gpu(i) reassociate(bins)
  for (int i = 0; i < n; i++)
    if (a[i] < bins[i & 3]) bins[i & 3] = a[i];
}

static void most_number(int n, const float *a, float *bins) {
#pragma weave gpu(i) reassociate(bins)
  for (int i = 0; i < n; i++) bins[i & 3] = fmaxf(bins[i & 3], a[i]);
}

static void add(int n, const float *a, float *bins) {
#pragma weave gpu(i) reassociate(bins)
  for (int i = 0; i < n; i++) bins[i & 3] += a[i];
}

static void least_number(int n, const float *a, float *least) {
#pragma weave gpu reassociate(least)
  for (int i = 0; i < n; i++) *least = fminf(*least, a[i]);
}
// end

int main(void) {
  const float special[] = {NAN, INFINITY, -INFINITY, -0.0f, 2};
  void (*const kernels[])(int, const float *, float *) = {keep_least, most_number, add, least_number};
  for (int kernel = 0; kernel < 4; kernel++)
    for (int start = 0; start < 5; start++)
      for (int term = 0; term < 5; term++) {
        float a[8], bins[4];
        for (int i = 0; i < 8; i++) a[i] = special[term], bins[i & 3] = special[start];
        kernels[kernel](8, a, bins);
        printf("%g\n", isnan(bins[0]) ? NAN : bins[0]);
      }
}
