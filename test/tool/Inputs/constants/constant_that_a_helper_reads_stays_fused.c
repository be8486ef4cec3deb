// A stored constant keeps its product fused in a helper that reads the array.
// clang-only
// with-openmp
#include "fused.h"

__attribute__((always_inline, target("fma"))) static inline float blend(const float *t, const float *a, int at) { return t[at] * 0.7f + a[at]; }

KERNEL {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = 0.3f;
    for (int i = 0; i < n; i++) out[i] = blend(t, a, i);
  }
}
