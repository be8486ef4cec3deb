// An array that is filled from a named constant keeps its products fused.
// clang-only
// with-openmp
#include "fused.h"

KERNEL {
  const float level = 0.3f;
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = level;
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + a[i];
  }
}
