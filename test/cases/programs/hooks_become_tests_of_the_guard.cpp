// Each hook would keep its loops in order. The guard sends a call in which one runs to the original.
// fallback
// occurs: 3 omp parallel
#include "case.h"
#include <cstdlib>

static int verbose;

// begin
void scale(int n, float *a, const char *tag) {
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++) {
    a[i] *= 0.3f;
    if (tag && a[i] > 0) printf("%s %d\n", tag, i);
  }
}

static void check(int i, float value) {
  if (verbose < 2) return;
  if (verbose > 1 && i % 4 == 0) printf("%d %g\n", i, value), verbose--;
}

void shift(int n, float *a, int level) {
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++) {
    if (level <= 1)
      a[i] += 0.7f;
    else
      a[i] += float(rand() % 7);
  }
}

void dump(int h, int w, float *a, bool wanted) {
#pragma weave parallel(y) reverse(y)
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) a[y * w + x] -= 0.1f;
    if (wanted)
      for (int k = 0; k < w; k++) check(k, a[y * w + k]), puts("");
  }
}
// end

int main() {
  auto a = floats(20);
  for (int level = 0; level < 3; level++) {
    verbose = 2 * level;
    scale(20, a.data(), level == 1 ? "at" : nullptr);
    shift(20, a.data(), level);
    dump(4, 5, a.data(), level == 2);
    show(a);
  }
}
