// A constant that is stored from a local of the loop keeps its product fused.
// clang-only
// with-openmp
#include "fused.h"

KERNEL {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) {
      const float level = 0.3f;
      t[i] = level;
    }
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + a[i];
  }
}
