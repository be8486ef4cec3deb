// A constant that a helper stores keeps its product fused.
// refused: round constant
// clang-only
// with-openmp
#include "fused.h"

__attribute__((always_inline, target("fma"))) static inline void set(float *to, int at, float value) { to[at] = value; }

KERNEL {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) set(t, i, 0.3f);
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + a[i];
  }
}
