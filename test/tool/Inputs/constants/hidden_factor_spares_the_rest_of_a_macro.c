// A macro's other assignments keep their fused products where its constant store is hidden.
// clang-only
// with-openmp
#include "fused.h"

#define START(level, sum, x) do { level = 0.3f; sum += x * x; } while (0)

KERNEL {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) START(t[i], out[i], a[i]);
    for (int i = 0; i < n; i++) t[i] = t[i] * 0.7f + a[i];
  }
}
