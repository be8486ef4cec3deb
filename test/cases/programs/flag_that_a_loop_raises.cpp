// Setting a flag under a condition is a reduction.
// optimized
// occurs: 2+ reduction\(\|\| : changed
// occurs: 1+ reduction\(&& : sorted
#include "case.h"

#include <cmath>

// begin
static int relax(int n, int *label, const int *limit) {
  int changed, passes = 0;
  do {
    changed = 0;
#pragma weave parallel(i)
    for (int i = 0; i < n; i++)
      if (label[i] > limit[i]) label[i] /= 2, changed = 1;
    passes++;
  } while (changed);
  return passes;
}

static bool clip(int n, float *a, float most) {
  bool changed = false;
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++)
    if (std::sqrt(a[i] + 1) > most) {
      a[i] = most;
      changed = true;
    }
  return changed;
}

static bool isSorted(int n, const int *a) {
  bool sorted = true;
#pragma weave parallel(i)
  for (int i = 1; i < n; i++)
    if (a[i - 1] > a[i]) sorted = false;
  return sorted;
}
// end

int main() {
  std::vector<int> label = ints(500), limit = ints(500, 20);
  std::vector<float> a = floats(500);
  printf("%d ", relax(500, label.data(), limit.data()));
  for (const float most : {2.f, 1.41f, 1.f}) printf("%d ", clip(500, a.data(), most));
  for (const int n : {0, 1, 2, 500}) printf("%d ", isSorted(n, label.data()));
  show(label), show(a);
}
