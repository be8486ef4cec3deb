// Reductions into arrays are atomic: in a branch, twice in a statement, in its own loop, and across blocks and threads.
// occurs: 4 omp\s+target\s+teams
// occurs: 0 reduction\s*\(
// occurs: 3+ \(omp atomic\)
// occurs: 1+ omp atomic compare
#include "case.h"

#include <algorithm>

// begin
static void in_branch(int n, const int *a, int *bins) {
#pragma weave gpu
  for (int i = 0; i < n; i++)
    if (a[i] % 3 != 0) {
      bins[a[i] & 7] = bins[a[i] & 7] + a[i];
      bins[a[i] >> 3 & 7]++;
    }
}

static void digits(int n, const int *a, int *bins) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    int rest = a[i];
    while (rest > 0) bins[rest & 7] += 2, rest /= 8;
  }
}

static void tiled(int h, int w, const int *a, int *bins) {
#pragma weave tile(y, x, 8, 32) gpu_blocks(yo, xo) gpu_threads(yi, xi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) bins[a[y * w + x] & 7] -= x;
}

static void greatest(int n, const int *a, int *bins) {
#pragma weave gpu
  for (int i = 0; i < n; i++) bins[a[i] & 7] = std::max(bins[a[i] & 7], a[i] - 500);
}
// end

int main() {
  static int a[3000];
  for (int i = 0; i < 3000; i++) a[i] = i * 7919 % 1013;
  for (const int n : {0, 5, 3000}) {
    int bins[8] = {}, most[8] = {-900, -900, -900, -900, 0, 0, 0, 900};
    in_branch(n, a, bins);
    digits(n, a, bins);
    tiled(n / 70, 70, a, bins);
    greatest(n, a, most);
    show(bins, sizeof bins);
    show(most, sizeof most);
  }
}
